"""The commonest words of headers and values in Russian, Ukrainian, Greek, Arabic, Chinese, Japanese and Korean.

They are put into English before a text is looked up, so that every list of words serves these languages too.
"""

import re

_WORDS = {
    "full name": "фио піб ονοματεπώνυμο 姓名 氏名 성명",
    "last name": "фамилия прізвище επώνυμο",
    "middle name": "отчество",
    "name": "имя όνομα الاسم 名前 이름",
    "birth date": "рождения народження γέννησης الميلاد 出生日期 生年月日 生日 생년월일",
    "phone": "телефон τηλέφωνο الهاتف الجوال 电话 電話 手机 携帯 전화 휴대폰",
    "address": "адрес διεύθυνση العنوان 地址 住址 住所 주소",
    "passport": "паспорт 护照 旅券 여권",
    "national id": "снилс αμκα الهوية 身份证 マイナンバー 주민등록번호",
    "salary": "зарплат заработн оклад μισθός الراتب 工资 薪资 月薪 給与 基本給 年収 급여 연봉",
    "password": "пароль 密码 パスワード 비밀번호",
    "id": "номер رقم 编号 番号 번호",
    "date": "дата ημερομηνία تاريخ 日期 日付 날짜",
    "age": "возраст ηλικία العمر 年龄 年齢 나이 연령",
    "sex": "стать φύλο الجنس 性别 性別 성별",
    "patient": "пациент пацієнт ασθενής المريض 患者 病人 환자",
    "employee": "сотрудник працівник الموظف 员工 社員 従業員 직원 사원",
    "department": "отдел القسم 部门 部署 부서",
    "city": "город місто πόλη المدينة 城市 도시",
    "product": "товар المنتج 商品 产品 製品 상품",
    "count": "количество عدد 人数 数量 件数",
    "diagnosis": "диагноз діагноз διάγνωση التشخيص 诊断 診断 病名 진단",
    "disease": "заболевани المرض 疾病 病史 既往 질병",
    "medication": "лекарств препарат φάρμακο الدواء 用药 药物 処方 服薬 약물",
    "allergy": "аллерги алергі αλλεργί الحساسية 过敏 アレルギー 알레르기",
    "blood pressure": "артериальное 血压 血圧 혈압",
    "blood type": "крови крові الدم 血型 血液型 혈액형",
    "glucose": "глюкоз 血糖 혈당",
    "weight": "الوزن 体重 체중",
    "height": "الطول 身高 身長",
    "disability": "инвалид інвалід αναπηρία الإعاقة 残疾 障害者 障がい 장애인",
    "religion": "религи вероисповедани релігі θρήσκευμα الديانة 宗教 종교",
    "ethnicity": "национальность національність العرق 民族 人種 인종",
    "political party": "партийность 政治面貌 政党 정당",
    "trade union": "профсоюз профспілк النقابة 工会 労働組合 노동조합 노조",
    "sexuality": "性取向 性的指向",
    "criminal record": "судимость 犯罪记录 犯罪歴",
}
_ENGLISH = {word: english for english, words in _WORDS.items() for word in words.split()}
_ANY = re.compile("|".join(sorted(_ENGLISH, key=len, reverse=True)))


def translated(text: str) -> str:
    """Return a text in lower case, with each known word or stem in English."""
    return _ANY.sub(lambda found: f" {_ENGLISH[found[0]]} ", text.lower())
