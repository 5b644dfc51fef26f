"""Model-labelled tables, to be judged as a whole. The detector was tuned to them.

The headers come from the public data dictionaries that the tables are named after; long ones are cut short. The values
are made up, and written as in `columns`. A column has a special category if it tells that of the row's person. All
others stand under None, also names and contact details, which this set does not measure.
"""

FLAG, YES_NO, DATE = "0|1", "Yes|No", "201#-0#-1#"
GIVEN, FAMILY = "Anna|Peter|Maria|John|Sofia|David|Laura|Omar|Grace", "Smith|Novak|Garcia|Okafor|Chen|Meyer"
COUNTY, STATE = "Wake|Durham|Union|Orange|Moore", "Alabama|Ohio|Texas|Maine"

# fmt: off
TABLES: dict[str, dict[str | None, dict[str, str]]] = {
    "New York SPARCS hospital discharges": {
        "health": {
            "Length_of_Stay": "#|1#", "Type_of_Admission": "Emergency|Elective|Urgent|Newborn",
            "Patient_Disposition": "Home or Self Care|Skilled Nursing Home|Expired", "CCS_Diagnosis_Code": "1##|2##",
            "CCS_Diagnosis_Description": "Pneumonia|Septicemia|Liveborn|Osteoarthritis", "CCS_Procedure_Code": "2##|0",
            "CCS_Procedure_Description": "NO PROC|CESAREAN SECTION|BLOOD TRANSFUSION", "APR_DRG_Code": "1##|7##",
            "APR_DRG_Description": "Heart failure|Vaginal delivery|Knee joint replacement", "APR_MDC_Code": "#|1#",
            "APR_Severity_of_Illness_Code": "1|2|3|4", "APR_Risk_of_Mortality": "Minor|Moderate|Major|Extreme",
            "APR_Medical_Surgical_Description": "Medical|Surgical",
        },
        "ethnicity": {"Race": "White|Black/African American|Other Race", "Ethnicity": "Not Span/Hispanic|Unknown"},
        None: {
            "Health_Service_Area": "Western NY|Finger Lakes|Long Island", "Hospital_County": "Erie|Kings|Monroe",
            "Operating_Certificate_Number": "70#####", "Facility_Id": "1###",
            "Facility_Name": "Lakeside Hospital|County Medical Center", "Age_Group": "0 to 17|30 to 49|70 or Older",
            "Zip_Code_3_digits": "1##", "Gender": "F|M", "Admit_Day_of_Week": "MON|TUE|SAT", "Discharge_Year": "2013",
        },
    },
    "aplore3 intensive care study": {
        "health": {
            "sta": "Lived|Died", "ser": "Medical|Surgical", "can": YES_NO, "crn": YES_NO, "inf": YES_NO, "cpr": YES_NO,
            "sys": "1##|9#", "hra": "8#|10#", "pre": YES_NO, "type": "Elective|Emergency", "fra": YES_NO,
            "po2": "> 60|<= 60", "ph": ">= 7.25|< 7.25", "cre": "<= 2.0|> 2.0", "loc": "Nothing|Stupor|Coma",
        },
        "ethnicity": {"race": "White|Black|Other"},
        None: {"id": "###", "age": "5#|7#", "gender": "Male|Female"},
    },
    "summata oncology trial": {
        "health": {
            "bmi": "2#.#", "smoking": "Never|Former|Current", "hypertension": YES_NO, "diabetes": YES_NO,
            "ecog": "0|1|2|3", "creatinine": "1.##", "hemoglobin": "1#.#", "biomarker_x": "#.##", "biomarker_y": "##.#",
            "grade": "Well differentiated|Poorly differentiated", "stage": "I|II|III|IV",
            "treatment": "Control|Drug A|Drug B",
        },
        "ethnicity": {"race": "White|Black|Asian|Other", "ethnicity": "Non-Hispanic|Hispanic"},
        None: {"patient_id": "PT####", "age": "4#|6#", "sex": "Female|Male", "site": "Site Alpha|Site Kappa"},
    },
    "Huebner and Patalano staff list": {
        "ethnicity": {"Hispanic.Latino": YES_NO, "RaceDesc": "White|Asian|Black or African American"},
        None: {
            "Employee.Name": "Novak, Anna|Chen, Peter|Meyer, Laura", "Employee.Number": "1#########", "State": "MA|CT",
            "Zip": "0####", "DOB": "197#-03-1#", "Age": "3#|4#", "Sex": "Female|Male", "MaritalDesc": "Single|Married",
            "CitizenDesc": "US Citizen|Eligible NonCitizen", "Date.of.Hire": DATE,
            "Reason.For.Term": "N/A - still employed|career change|hours", "Employment.Status": "Active|Terminated",
            "Department": "Production|Sales|IT/IS", "Position": "Technician I|Accountant", "Pay.Rate": "2#.50",
        },
    },
    "South African employment equity form": {
        "ethnicity": {"race": "African|Coloured|Indian|White"},
        "disability": {"isDisabled": "true|false|false", "descriptionOfDisability": "Low vision|Uses a wheelchair"},
        None: {
            "name": GIVEN, "siteLocation": "Durban|Pretoria", "idNumber": "8############", "jobTitle": "Driver|Clerk",
            "gender": "Male|Female", "isForeign": "true|false", "grossMonthlySalary": "2####",
            "occupationalLevel": "Senior Management|Junior Management",
        },
    },
    "Jisc learning analytics student": {
        "ethnicity": {"ETHNICITY": "10|21|31|34"},
        "disability": {"LEARN_DIF": "1|2|10|98", "DISABILITY1": "0|51|53|58", "DISABILITY2": "0|55|96"},
        None: {
            "STUDENT_ID": "S######", "ULN": "1#########", "DOB": "199#-04-1#", "SEXID": "1|2", "AGE": "19|2#",
            "DOMICILE": "XF|XH|FR", "TERMTIME_ACCOM": "1|2|4", "PARENTS_ED": "1|2|8", "SOCIO_EC": "#",
            "OVERSEAS": "1|2|3", "LAST_NAME": FAMILY, "FIRST_NAME": GIVEN, "TUTOR_STAFF_ID": "T####",
        },
    },
    "HESA student warehouse, joined to its code lists": {
        "ethnicity": {"ethnicity_code": "100|120|160|998", "z_ethnicgrp1_code": "01|02|03|Z9"},
        "religion": {"religion_code": "20|21|22|98", "religion_label": "No religion|Christian|Muslim|Hindu"},
        "sexual-orientation": {
            "sexort_code": "10|11|12|98", "sexort_label": "Heterosexual or straight|Bisexual|Gay or lesbian",
        },
        None: {"student_guid": "~~~~~~~~-~~~~-~~~~", "first_names": GIVEN, "hesa_delivery": "22056_20240331"},
    },
    "Cooperative Election Study": {
        "ethnicity": {"race": "White|Black|Hispanic|Asian", "hispanic": YES_NO, "hisp_origin": "Mexico|Cuba|Spain"},
        "religion": {
            "religion": "Protestant|Roman Catholic|Nothing in particular", "relig_bornagain": YES_NO,
            "relig_imp": "Very important|Not too important", "relig_church": "Once a week|Seldom|Never",
        },
        "politics": {
            "pid3": "Democrat|Republican|Independent", "pid7": "Strong Democrat|Lean Republican|Independent",
            "ideo5": "Liberal|Moderate|Very Conservative", "approval_pres": "Strongly approve|Somewhat disapprove",
            "voted_pres_party": "Democratic|Republican|Third Party",
        },
        "union-membership": {"union": "Yes, currently|Yes, formerly|No, never", "union_hh": "Yes, currently|No, never"},
        None: {
            "year": "201#", "case_id": "4#####", "tookpost": FLAG, "weight": "0.###|1.###", "gender": "Male|Female",
            "birthyr": "19##", "educ": "High school graduate|4-year", "marstat": "Married|Single",
            "ownhome": "Own|Rent", "has_child": YES_NO, "employ": "Full-time|Retired",
            "newsint": "Most of the time|Hardly at all",
        },
    },
    "General Social Survey": {
        "ethnicity": {"race": "AfrAm|Other|White"},
        "religion": {"relig": "Catholic|Jewish|None|Other|Protestant"},
        "politics": {
            "polparty": "Democrat|Independent|Other|Republican", "cappun": "Favor|Oppose", "gunlaw": "Favor|Oppose",
            "marijuan": "Legal|NotLegal",
        },
        None: {
            "sex": "Female|Male", "degree": "Bachelor|HighSchool|JunColl", "tvhours": "#", "owngun": YES_NO,
            "age": "3#|6#", "chldidel": "2|3|4",
        },
    },
    "Wake County registered voters": {
        "politics": {"party": "DEM|REP|UNA|LIB"},
        "ethnicity": {"race": "A|B|I|M|W"},
        None: {"gender": "M|F", "Age": "2#|5#"},
    },
    "Church Social members": {
        "religion": {
            "was_baptized": YES_NO, "baptism_date": DATE, "baptism_church": "Grace Reformed Church|Hope Chapel",
            "did_profession": YES_NO, "profession_church": "Grace Reformed Church|Hope Chapel",
        },
        None: {
            "first_name": GIVEN, "last_name": FAMILY, "gender": "Male|Female", "birth_date": "198#-02-1#",
            "address": "## Mill Road", "city": "Hamilton|Guelph", "country": "CA|US", "postal_code": "L#^ #^#",
        },
    },
    "County rates of diabetes": {
        None: {
            "State": STATE, "County": COUNTY, "FIPSCodes": "010##", "Diabetes": "1#.#", "LeisureInactivity": "3#.#",
            "Obesity": "3#.#",
        },
    },
    "CDC PLACES": {
        None: {
            "state_name": STATE, "county_name": COUNTY, "county_fips": "37###", "total_population": "#####",
            "arthritis_crudeprev": "2#.#", "arthritis_adjprev": "2#.#", "binge_crudeprev": "1#.#",
            "bphigh_crudeprev": "3#.#", "bpmed_adjprev": "6#.#",
        },
    },
    "North Carolina election results": {
        None: {
            "county": COUNTY, "election date": "11/03/2020", "precinct": "0#-1#", "contest type": "S|C",
            "contest name": "US SENATE|NC GOVERNOR", "choice party": "DEM|REP|LIB", "vote for": "1",
            "absentee by mail": "###", "total votes": "####", "real precinct": "Y|N",
        },
    },
    "hmmm counts by religion and politics": {
        None: {"Religion": "Protestant|Catholic|None", "Politics": "Liberal|Moderate|Conservative", "Freq": "#|##"},
    },
    "FDA drug directory, its headers from memory": {
        None: {
            "PRODUCTNDC": "0###-####", "PRODUCTTYPENAME": "HUMAN PRESCRIPTION DRUG|HUMAN OTC DRUG",
            "PROPRIETARYNAME": "Lipitor|Zoloft|Advil", "NONPROPRIETARYNAME": "atorvastatin|sertraline|ibuprofen",
            "DOSAGEFORMNAME": "TABLET|CAPSULE", "ROUTENAME": "ORAL|TOPICAL", "LABELERNAME": "Acme Labs|Northern Pharma",
            "SUBSTANCENAME": "ATORVASTATIN CALCIUM|SERTRALINE HYDROCHLORIDE|IBUPROFEN",
        },
    },
}
# fmt: on
