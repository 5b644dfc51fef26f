"""Model-labelled columns whose headers come from public schemas of patient records and intake forms.

The harmless ones are their neighbours in the same schemas. The values are made up, as in `columns`.
"""

SENSITIVE = {
    "health": [
        ("u_diagnosis", "Sprained ankle|Otitis media"),
        ("final_diagnosis", "Gastritis|Dehydration"),
        ("treatment", "Medication|Insulin Therapy|Physiotherapy|Rest"),
        ("treatment_plan", "Review in two weeks|Refer to a specialist"),
        ("anamnesis", "Unwell since Monday|Fell at home"),
        ("symptoms", "Sore throat|Dizziness"),
        ("chief_complaint", "Short of breath|Swollen knee"),
        ("history_present", "Three days of cough|Worse at night"),
        ("gSanguin", "A+|O-|B+"),
        ("antecedant", "Asthme|Diabète|Hypertension|Aucun"),
        ("mActuelle", "Paludisme|Grippe|Fièvre typhoïde"),
        ("histoire_maladie", "Suivi depuis 2010|Opéré en mars"),
        ("allergie_libelle", "Arachide|Pollen"),
        ("code_CIM10", "J30.1|T78.0|Z88.0"),
        ("allergy_notes", "Carries a pen|Avoid nuts"),
        ("Allergy", "Seafood|Dust"),
        ("ALLERGEN", "Peanut|Latex|Mould"),
        ("REACTION", "Hives|Wheezing|Anaphylaxis"),
        ("SNOMED", "#########"),
        ("GESTAGE", "3#.#"),
        ("medicalHistory", "Hat Husten|Keine"),
        ("currentDiagnoses", "Gicht|Reflux"),
        ("presenting_problems", "Low mood|Panic attacks|Trouble sleeping"),
    ],
    "disability": [("primaryDisability", "Autism|Specific learning"), ("secondaryDisability", "Speech|None")],
    "religion": [("religionid", "1|2|3")],
    "ethnicity": [("ethnicityid", "1|2|3"), ("ethnicity", "Latino|White")],
}

HARMLESS = [
    ("visit_type", "routine|follow-up"),
    ("waitnum", "1#"),
    ("record_type", "VISIT_NOTE|CONSULTATION|DIAGNOSTIC_REPORT"),
    ("genre", "homme|femme"),
    ("SYSTEM", "local|imported"),
    ("REGION", "North|South"),
    ("case_number", "2#-####"),
    ("has_attorney", "yes|no"),
    ("is_subsidized", "yes|no"),
    ("Conditions_issues", "Mould in the bathroom|No heating|Broken lock"),
    ("Problem_statement", "Served a notice|Rent was raised"),
    ("Outcome", "Settled|Referred"),
    ("maritalstatusid", "1|2|3"),
    ("pphone1type", "1|2"),
    ("ecRelationship", "Mother|Friend"),
    ("employer", "Sample Foods|Mock Transit"),
    ("grade", "9|10|11"),
    ("program", "Transition|Work study"),
]
