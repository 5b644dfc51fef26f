"""Model-labelled tables of every kind. They were held back for one measurement, which docs/sensitive-data.md gives.

The headers follow the public data sets and the products that the tables are named after, from memory. The values are
made up, and written as in `columns`; `=Other:1|2` takes the value that stands at the same place as the row's `Other`.
Every kind is labelled. Age, sex, places and identifiers of a system's own are no kind, and stand under None.
"""

FLAG, YES_NO, YN, DATE, BORN = "0|1", "Yes|No", "Y|N", "202#-0#-1#", "19##-0#-1#"
GIVEN = "Anna|Peter|Maria|John|Sofia|David|Laura|Omar|Grace|Tomasz|Priya|Kwame"
FAMILY = "Smith|Novak|Garcia|Okafor|Chen|Meyer|Rossi|Patel|Dubois|Jensen"
FULL = "|".join(f"{given} {family}" for given in GIVEN.split("|") for family in FAMILY.split("|")[:4])
EMAIL, PHONE, STREET = "%%%%%%@example.org", "07### ######", "1# Mill Road|2## Oak Street|# Station Lane"
FIVE, MONEY, SEX = "1|2|3|4|5", "###.##|##.##", "F|M"
AGREE = "Strongly agree|Agree|Neither|Disagree|Strongly disagree"

# fmt: off
TABLES: dict[str, dict[str | None, dict[str, str]]] = {
    "chronic kidney disease": {
        "health": {
            "bp": "70|80|90", "sg": "1.0#", "al": FIVE, "su": FIVE, "rbc": "normal|abnormal",
            "pcc": "present|notpresent", "bgr": "1##", "bu": "##", "sc": "#.#", "sod": "13#", "hemo": "1#.#",
            "htn": "yes|no", "dm": "yes|no", "appet": "good|poor", "class": "ckd|notckd",
        },
        None: {"id": "###", "age": "4#|6#"},
    },
    "Indian liver patients": {
        "health": {
            "TB": "#.#", "DB": "0.#", "Alkphos": "2##", "Sgpt": "##", "Sgot": "##", "TP": "6.#", "ALB": "3.#",
            "A/G Ratio": "0.##", "Selector": "1|2",
        },
        None: {"Age": "3#|5#", "Gender": "Male|Female"},
    },
    "low birth weight study": {
        "health": {
            "low": FLAG, "lwt": "1##", "smoke": FLAG, "ptl": "0|1|2", "ht": FLAG, "ui": FLAG, "ftv": "0|1|2",
            "bwt": "2###|3###",
        },
        "ethnicity": {"race": "1|2|3"},
        None: {"age": "2#|3#"},
    },
    "missed medical appointments": {
        "health": {"Hipertension": FLAG, "Diabetes": FLAG, "Alcoholism": FLAG},
        "disability": {"Handcap": FLAG},
        None: {
            "PatientId": "########", "AppointmentID": "56#####", "Gender": SEX, "ScheduledDay": DATE, "Age": "##",
            "Neighbourhood": "CENTRO|JARDIM CAMBURI|ITARARE", "Scholarship": FLAG, "SMS_received": FLAG,
        },
    },
    "CDISC adverse events": {
        "health": {
            "AETERM": "HEADACHE|NAUSEA|APPLICATION SITE ERYTHEMA|DIARRHOEA",
            "AEDECOD": "=AETERM:Headache|Nausea|Erythema|Diarrhoea",
            "AEBODSYS": "NERVOUS SYSTEM DISORDERS|GASTROINTESTINAL DISORDERS", "AESEV": "MILD|MODERATE|SEVERE",
            "AESER": YN, "AEOUT": "RECOVERED/RESOLVED|NOT RECOVERED|FATAL",
        },
        None: {"STUDYID": "PILOT01", "DOMAIN": "AE", "USUBJID": "01-70#-1###", "AESEQ": "#", "AESTDTC": DATE},
    },
    "student wellbeing survey": {
        "health": {
            "PHQ9_total": "#|1#", "GAD7_total": "#|1#", "Have you ever seen a counsellor?": YES_NO,
            "Do you have panic attacks?": YES_NO, "self_harm": YES_NO,
        },
        "sexual-orientation": {"Which best describes you?": "Straight|Gay|Bisexual|Lesbian|Prefer not to say"},
        None: {"Timestamp": DATE, "respondent": "####", "Course": "Law|Engineering|History", "Year of study": "1|2|3"},
    },
    "Krankenhausfälle": {
        "health": {
            "Hauptdiagnose": "I50.1|J18.9|K35.8|S72.0", "OPS": "5-470.1#|8-930",
            "Fachabteilung": "Kardiologie|Chirurgie|Psychiatrie", "Verweildauer": "#|1#", "Pflegegrad": FIVE,
            "Entlassungsgrund": "regulär|verlegt|verstorben",
        },
        "personal-name": {"Nachname": FAMILY, "Vorname": GIVEN},
        "birth-date": {"Geb.-Datum": "1#.0#.19##"},
        None: {"Fallnummer": "#######", "Geschlecht": "w|m", "PLZ": "#####"},
    },
    "consulta de enfermería": {
        "health": {
            "peso": "7#.#", "talla": "1.7#", "IMC": "2#.#", "TAS": "12#", "TAD": "8#", "glucemia": "1##",
            "fumador": "Sí|No", "motivo_consulta": "dolor de cabeza|control|fiebre|tos",
        },
        "personal-name": {"paciente": FULL},
        "national-id": {"DNI": "########^"},
        None: {"fecha": DATE, "edad": "##", "sexo": "H|M", "centro": "Norte|Sur"},
    },
    "optician's records": {
        "health": {
            "OD_SPH": "-#.25|+#.50", "OD_CYL": "-0.75|-1.25", "OS_SPH": "-#.25|+#.50", "OS_CYL": "-0.75|-1.25",
            "IOP": "1#", "visual_acuity": "6/6|6/9|6/12",
        },
        "personal-name": {"patient_name": FULL},
        "phone": {"mob": PHONE},
        None: {"exam_date": DATE, "branch": "Leeds|York", "frame_price": MONEY},
    },
    "sickness absence": {
        "health": {
            "Absence Reason": "Cold/flu|Back pain|Stress|Migraine|Surgery",
            "Reason Code": "=Absence Reason:S13|S11|S10|S16|S30", "Fit Note": YN, "OH Referral": YN,
        },
        "personal-name": {"Employee": FULL, "Line Manager": FULL},
        None: {"Staff No": "E####", "Department": "Sales|Finance|IT", "Start": DATE, "End": DATE},
    },
    "school census": {
        "personal-name": {"Forename": GIVEN, "Surname": FAMILY},
        "birth-date": {"DOB": "201#-0#-1#"},
        "ethnicity": {"Ethnic Code": "WBRI|AIND|BAFR|APKN|MWBC"},
        "religion": {"Faith": "CH|MU|NO|HI"},
        "disability": {"SEN Status": "N|K|E", "Primary Need": "ASD|SPLD|MLD|SLCN|HI", "EHCP": YN},
        "health": {"Medical Notes": "Inhaler in office|Nut allergy|None"},
        None: {"Year": "7|8|9", "Reg Group": "7A|8B|9C", "Attendance %": "9#.#", "House": "Red|Green|Blue"},
    },
    "summer camp registration": {
        "personal-name": {"Camper": FULL, "Parent/Guardian": FULL, "Emergency Contact": FULL},
        "phone": {"Cell": "(4##) 555-####"},
        "health": {"Allergies": "Peanuts|None|Bee stings", "Meds": "None|Ritalin|Albuterol", "Last Tetanus": DATE},
        None: {"Cabin": "Oak|Elm|Pine", "T-Shirt": "S|M|L", "Session": "1|2|3", "Paid": YES_NO, "Balance": MONEY},
    },
    "American election study": {
        "politics": {
            "selfLR": "1|2|3|4|5|6|7", "ClinLR": "1|2|3|4|5|6|7", "DoleLR": "1|2|3|4|5|6|7", "PID": "0|1|2|3|4|5|6",
            "vote": FLAG,
        },
        "salary": {"income": "#|1#"},
        None: {"popul": "###", "TVnews": "#", "age": "##", "educ": FIVE},
    },
    "European social survey": {
        "politics": {
            "lrscale": "#", "prtvtgb": "Labour|Conservative|Liberal Democrat|Green Party", "polintr": "1|2|3|4",
            "clsprty": "1|2",
        },
        "religion": {"rlgblg": "1|2", "rlgdnm": "Roman Catholic|Protestant|Islamic", "rlgatnd": FIVE, "pray": FIVE},
        "health": {"health": FIVE},
        "union-membership": {"mbtru": "1|2|3"},
        "ethnicity": {"blgetmg": "1|2"},
        None: {
            "idno": "#####", "cntry": "GB", "gndr": "1|2", "agea": "##", "eduyrs": "1#", "netusoft": FIVE,
            "pspwght": "0.###",
        },
    },
    "canvassing returns": {
        "politics": {
            "Voting Intention": "Lab|Con|LD|Grn|Ref|DK", "Past Vote": "Lab|Con|LD|DNV", "Support Level": FIVE,
            "EU Ref": "Leave|Remain", "Poster": YN,
        },
        "personal-name": {"Elector": FULL, "Canvasser": FULL},
        "street-address": {"Address": STREET},
        None: {"Ward": "Abbey|Castle", "Polling District": "^^#", "Date": DATE},
    },
    "opinion poll": {
        "politics": {
            "pid3": "Democrat|Republican|Independent", "ideo5": "Very liberal|Liberal|Moderate|Conservative",
            "presvote20": "Biden|Trump|Other", "approve_president": "Approve|Disapprove",
            "Abortion should be legal": AGREE, "gun_control": "Support|Oppose",
        },
        "religion": {"bornagain": YES_NO, "churatd": "Weekly|Seldom|Never"},
        "ethnicity": {"hisp": YES_NO},
        None: {
            "caseid": "#######", "weight": "#.###", "gender": SEX, "educ": "HS|College|Postgrad", "state": "Ohio|Texas",
        },
    },
    "Wahlumfrage": {
        "politics": {"Sonntagsfrage": "CDU/CSU|SPD|Grüne|AfD|FDP|Linke", "Zweitstimme_2021": FIVE, "links_rechts": "#"},
        "union-membership": {"Gewerkschaft": "ja|nein"},
        None: {"lfdn": "####", "Alter": "##", "Bundesland": "Bayern|Hessen", "Schulabschluss": "Abitur|Realschule"},
    },
    "congregation roll": {
        "religion": {
            "Membership Status": "Member|Regular Attender|Visitor", "Baptized": DATE, "Confirmed": DATE,
            "Ministry": "Choir|Ushers|Youth|Worship team", "Small Group": "Tuesday Bible study|Young adults",
            "Tithe YTD": "####.00",
        },
        "personal-name": {"First": GIVEN, "Last": FAMILY},
        "email": {"Email": EMAIL},
        None: {"Family ID": "###", "City": "Dayton|Akron"},
    },
    "registro parrocchiale": {
        "religion": {
            "data_battesimo": DATE, "prima_comunione": DATE, "cresima": DATE, "parrocchia": "San Marco|Santa Lucia",
        },
        "personal-name": {"cognome": FAMILY, "nome": GIVEN, "padrino": FULL},
        "birth-date": {"nato_il": BORN},
        None: {"n_atto": "###", "comune": "Padova|Verona"},
    },
    "synagogue members": {
        "religion": {"Bar/Bat Mitzvah": DATE, "Yahrzeit": DATE, "Tribe": "Kohen|Levi|Yisrael", "Kosher": YN},
        "personal-name": {"Member": FULL},
        "phone": {"Home Tel": PHONE},
        None: {"Account": "####", "Zip": "#####"},
    },
    "Lohnabrechnung": {
        "salary": {"Brutto": "3###,##", "Netto": "2###,##", "Lohnsteuer": "###,##", "Stundenlohn": "2#,##"},
        "religion": {"KiSt-Merkmal": "ev|rk|--"},
        "disability": {"GdB": "0|30|50"},
        "personal-name": {"Mitarbeiter": FULL},
        "iban": {"IBAN": "DE00##################{iban}"},
        "national-id": {"SV-Nummer": "########^###", "Steuer-ID": "###########"},
        None: {"PersNr": "####", "Kostenstelle": "4###", "Monat": "2026-0#"},
    },
    "city payroll": {
        "salary": {
            "BasePay": "#####.##", "OvertimePay": "####.##", "OtherPay": "####.##", "Benefits": "#####.##",
            "TotalPayBenefits": "1#####.##",
        },
        "personal-name": {"EmployeeName": FULL},
        "union-membership": {
            "Bargaining Unit": "SEIU 1021|Local 798|Unrepresented", "BU": "=Bargaining Unit:790|798|001",
            "Dues": "##.##",
        },
        None: {"Id": "#####", "JobTitle": "Clerk|Firefighter|Engineer", "Year": "2024", "Agency": "San Francisco"},
    },
    "staff attrition": {
        "salary": {"MonthlyIncome": "####", "HourlyRate": "##", "DailyRate": "###", "PercentSalaryHike": "1#"},
        None: {
            "Age": "3#", "Attrition": YES_NO, "Department": "Sales|R&D", "DistanceFromHome": "#",
            "EmployeeNumber": "####", "Gender": "Male|Female", "JobSatisfaction": FIVE, "OverTime": YES_NO,
            "YearsAtCompany": "#",
        },
    },
    "equality monitoring": {
        "ethnicity": {"Background": "White British|Indian|Black African|Mixed|Chinese", "BG": "=Background:A|H|N|G|R"},
        "sexual-orientation": {"LGB": YN, "Sex Or": "Heterosexual|Gay man|Bisexual|Not stated"},
        "disability": {
            "Reasonable adjustments": "None|Screen reader|Step-free access|Extra time",
            "Disabled": "Yes|No|Prefer not to say",
        },
        "religion": {"Belief": "Christian|None|Muslim|Sikh", "q7": "=Belief:1|2|3|4"},
        None: {
            "Applicant Ref": "A#####", "Post": "Clerk|Analyst", "Stage": "Applied|Shortlisted|Offered",
            "Age Band": "16-24|25-34",
        },
    },
    "cadastro social": {
        "ethnicity": {"raca_cor": "Parda|Branca|Preta|Amarela", "ind_quilombola": "1|2"},
        "disability": {"pcd": "S|N", "tipo_deficiencia": "Visual|Física|Auditiva"},
        "personal-name": {"nom_pessoa": FULL, "nome_mae": FULL},
        "birth-date": {"dt_nasc": BORN},
        "national-id": {"num_cpf": "###########"},
        "salary": {"renda_mensal": "###,##"},
        None: {"cod_familiar": "########", "municipio": "Recife|Olinda", "escolaridade": FIVE},
    },
    "dating profiles": {
        "sexual-orientation": {"orientation": "straight|gay|bisexual", "interested_in": "men|women|both"},
        "ethnicity": {"ethnicity": "white|asian|black|hispanic / latin"},
        "religion": {"religion": "agnosticism|catholicism but not too serious|atheism"},
        "salary": {"income": "-1|#0000"},
        None: {
            "age": "2#", "sex": "m|f", "education": "college|masters", "job": "artist|student",
            "pets": "likes dogs|has cats", "sign": "leo|aries", "last_online": DATE,
        },
    },
    "fichier du personnel": {
        "personal-name": {"Nom": FAMILY, "Prénom": GIVEN},
        "birth-date": {"Né(e) le": "1#/0#/19##"},
        "phone": {"Portable": "06 ## ## ## ##"},
        "salary": {"Brut mensuel": "2###,##", "Prime": "###"},
        "disability": {"RQTH": "Oui|Non"},
        "union-membership": {"Syndicat": "CGT|CFDT|FO|"},
        "street-address": {"Adresse": "1# rue Pasteur|# avenue Foch"},
        None: {"Matricule": "####", "Service": "Achats|Atelier", "Date d'entrée": DATE},
    },
    "web shop customers": {
        "personal-name": {"cust_fname": GIVEN, "cust_lname": FAMILY, "ship_to": FULL},
        "email": {"login": EMAIL},
        "phone": {"contact_no": PHONE},
        "street-address": {"addr1": STREET},
        "ip-address": {"last_seen_from": "8#.1#.2#.1#"},
        "secret": {"pwd": "%%%%%%%%%%"},
        "birth-date": {"bday": BORN},
        None: {
            "cust_id": "#####", "segment": "Consumer|Corporate", "orders": "#", "lifetime_value": MONEY,
            "newsletter": YN,
        },
    },
    "klienci": {
        "personal-name": {"imie": GIVEN, "nazwisko": FAMILY},
        "phone": {"nr_tel": "5## ### ###"},
        "national-id": {"nr_dowodu": "^^^######"},
        "street-address": {"ulica": "Polna 1#|Lipowa #"},
        "salary": {"dochod_netto": "####"},
        None: {"id_klienta": "####", "miasto": "Kraków|Gdańsk", "kwota_kredytu": "#####"},
    },
    "sales orders": {
        None: {
            "Order ID": "CA-######", "Order Date": DATE, "Ship Mode": "Standard Class|First Class",
            "Customer ID": "^^-#####", "Region": "West|East", "Category": "Furniture|Technology", "Sales": MONEY,
            "Gross": MONEY, "Net": MONEY, "Discount": "0.#", "Weight": "#.#",
        },
    },
    "clothing catalogue": {
        None: {
            "sku": "^^####", "name": "Slim jeans|Oxford shirt|Chelsea boot", "gender": "Men|Women",
            "age_group": "Adult|Kids", "colour": "White|Black|Green", "waist": "3#", "chest": "4#", "height": "1##",
            "weight": "0.#", "condition": "new|used", "price": MONEY,
        },
    },
    "boiler sensors": {
        None: {
            "ts": DATE, "device_id": "B##", "temp": "##.#", "pressure": "#.##", "bp": "#.#", "pulse": "###",
            "hr": "#|1#", "o2": "#.#", "health": "OK|Degraded", "diagnosis": "none|fan fault|low flow", "age": "#",
        },
    },
    "water quality": {
        None: {
            "site": "W##", "sample_date": DATE, "pH": "7.#", "sodium": "##.#", "potassium": "#.#", "calcium": "##",
            "chloride": "##", "iron": "0.##", "turbidity": "#.#", "treatment": "raw|chlorinated",
        },
    },
    "breakfast cereals": {
        None: {
            "name": "Corn Flakes|All-Bran|Muesli", "mfr": "K|G|N", "calories": "1##", "protein": "#", "fat": "#",
            "sodium": "1##", "cholesterol": "0|5", "sugars": "#", "kosher": YN, "allergens": "gluten|nuts|milk",
            "weight": "1",
        },
    },
    "batting": {
        None: {
            "playerID": "%%%%%%01", "yearID": "20##", "Age": "2#", "teamID": "BOS|NYA", "AB": "###", "H": "1##",
            "HR": "##", "RBI": "##", "BB": "##", "TB": "2##", "HBP": "#", "SO": "##",
        },
    },
    "marathon results": {
        "personal-name": {"Runner": FULL},
        None: {
            "Bib": "####", "Race": "Half|Full|10K", "Age": "3#", "Sex": SEX, "Club": "Harriers|Striders",
            "Chip Time": "03:1#:2#", "Pos": "###",
        },
    },
    "general ledger": {
        None: {
            "journal": "J#####", "account": "4###", "account_name": "Salaries|Rent|Union dues|Health insurance|Sales",
            "party": "Acme Ltd|Globex|Initech", "debit": MONEY, "credit": MONEY, "net_income": "#####",
            "posted_by": "U###",
        },
    },
    "stock prices": {
        None: {
            "ticker": "BP|ALB|HR|CAT", "sector": "Energy|Health Care", "open": MONEY, "close": MONEY, "spread_bp": "##",
            "PE": "##.#", "risk_profile": "Conservative|Moderate|Aggressive",
        },
    },
    "bank marketing": {
        None: {
            "age": "##", "job": "admin.|technician", "marital": "married|single", "default": "no|yes",
            "housing": "no|yes", "contact": "cellular|telephone", "duration": "###", "campaign": "#", "pdays": "999",
            "poutcome": "failure|success", "y": "no|yes",
        },
    },
    "health by country": {
        None: {
            "Country": "Chad|Peru|Japan|Norway|India", "Year": "20##", "Life expectancy": "7#.#", "BMI": "2#.#",
            "Hepatitis B": "##", "Measles": "###", "HIV/AIDS": "0.#", "GDP": "####", "Population": "#######",
        },
    },
    "listed buildings": {
        None: {
            "ref": "######", "building": "St Mary's Church|Old Mill|Methodist Chapel", "parish": "Ashby|Thorpe",
            "grade": "I|II", "condition": "Poor|Fair|Good", "orientation": "N|SE",
        },
    },
    "support tickets": {
        None: {
            "ticket": "T#####", "user_id": "#####", "subject": "Cannot log in|Refund",
            "severity": "Minor|Major|Critical", "symptom": "timeout|crash", "triage": "P1|P2", "votes": "#",
            "support_level": "Gold|Silver", "confirmed": YN,
        },
    },
    "penguins": {
        None: {
            "species": "Adelie|Gentoo", "individual_id": "N##A#", "island": "Biscoe|Dream", "bill_length_mm": "4#.#",
            "body_mass_g": "4###", "sex": "male|female", "age": "#",
        },
    },
    "restaurant bookings": {
        "personal-name": {"guest": FULL},
        None: {
            "booking": "####", "party": "2|4|6", "cuisine": "Indian|Chinese|Italian", "table": "##",
            "confirmation": "^^####", "service": "Lunch|Dinner", "total": MONEY,
        },
    },
    "vehicle fleet": {
        None: {
            "reg": "^^## ^^^", "make": "Ford|Mercedes|Tesla", "age": "#", "hp": "1##", "wt": "#.###", "cyl": "4|6",
            "alt": "###", "mileage": "#####", "daily_rate": "##", "disabled": "true|false",
        },
    },
}
# fmt: on
