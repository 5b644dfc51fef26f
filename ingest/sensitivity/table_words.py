"""The words of headers that show what a table's rows are. They are written as in `vocabularies`."""

PATIENTS = """patient* pacient* paziente pazienti pacjent* pasient* inpatient outpatient mrn nhs_number nhs_no
medical_record discharge discharged usubjid"""
"""With one of these and a column of health data, the rows are patients."""

OTHER_ROLES = """employee* emp staff worker hire hired payroll mitarbeiter* personalnummer salarie empleado medewerker
student* pupil* learner schuler* eleve alumno aluno leerling customer* kunde* guest attendee passenger applicant
candidate voter volunteer tenant"""
"""People who are in the table for another reason than their health."""

PEOPLE = """person* people member* client* user* respondent* participant* subject resident child age sex gender alter
geschlecht sexe genre edad sexo genero idade eta sesso leeftijd geslacht wiek plec alder kjonn dob birth* born
marital* surname"""

IDENTIFIERS = """id ids uid uuid guid key ref reference identifier index row serial number no nr num nummer numero"""
"""A header that ends in one of these tells rows apart."""

NAMES = "name names initials nom nombre nome naam namn navn nimi nazwisko who"

HOMES = "zip zipcode postcode postal plz address lat latitude lon lng longitude"
"""A place this small can single a person out."""

PLACES = """country nation state province region county district municipality city town borough area zone fips location
land bundesland kreis stadt ort pays ville commune departement pais provincia ciudad municipio estado cidade regione
comune gemeente woonplaats kommun kommune"""

BACKGROUND = """date datetime timestamp time year month day weekday week quarter hour created updated datum jahr fecha
annee title email phone mobile contact language nationality citizen* married maritalstatus civil
children dependents household relationship education educ degree school occupation job work employ* profession income
residence ethnic* hospital facility clinic site centre center ward room bed unit department dept provider doctor
physician nurse clinician consultant practice arzt medecin medico insur* payer payor policy payment paid bill* invoice
charge* cost* price fee fees amount balance currency account consent* source version batch file url active deleted
admin wait* satisfaction sat_score rating weighting"""
"""What any register of people may hold. In a table of patients, these are not health data."""

COUNTS = "count counts freq frequency number num of total percent percentage pct share rate anzahl"
"""A header of nothing but these, over numbers, counts the people in a group. `total` alone may be money."""

STATISTICS = "prevalence incidence cases deaths population per_capita headcount einwohner* fallzahl casos"
"""A header with one of these, over numbers, does so too."""

PRODUCTS = """sku ean gtin upc pzn barcode manufacturer brand supplier ingredient* pack_size package_size
in_stock stock product* artikel* hersteller wirkstoff* fabricant* fabricante"""
"""These describe goods."""
