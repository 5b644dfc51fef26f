"""The words of headers that show what a table's rows are. They are written as in `vocabularies`."""

PATIENTS = """patient* pacient* paziente pazienti pacjent* pasient* inpatient outpatient mrn nhs_number nhs_no
medical_record discharge discharged usubjid pat_id pt_id patid ptid hadm_id"""
"""With one of these and a column of health data, the rows are patients."""

STAFF = """employee* emp staff worker hire hired payroll mitarbeiter* personalnummer salarie empleado medewerker
personnel persnr pers_nr matricule funcionario colaborador dipendente pracownik* anstalld* job_title payslip pay_period
trabajador* werknemer arbeitnehmer* works_no"""

_OTHERS = """student* pupil* learner schuler* eleve alumno aluno leerling customer* kunde* guest attendee passenger
applicant candidate voter volunteer tenant elector camper athlete player donor fundraiser jobseeker trainee
apprentice"""

OTHER_ROLES = f"{STAFF} {_OTHERS}"
"""People who are in the table for another reason than their health."""

PEOPLE = """person* people member* client* user* respondent* participant* subject resident child age sex gender alter
geschlecht sexe genre edad sexo genero idade eta sesso leeftijd geslacht wiek plec alder kjonn dob birth* born marital*
surname subj gndr female male woman women agea educ education married defendant offender inmate beneficiar* claimant
insured parent guardian baby infant mother patnr driver owner policyholder keeper handler adopter"""

IDENTIFIERS = """id ids uid uuid guid key ref reference identifier index row serial number no nr num nummer numero"""
"""A header that ends in one of these tells rows apart."""

NAMES = "name names initials nom nombre nome naam namn navn nimi nazwisko who"

HOMES = "zip zipcode postcode postal plz address lat latitude lon lng longitude"
"""A place this small can single a person out."""

PLACES = """country nation state province region county district municipality city town borough area zone fips location
land bundesland kreis stadt ort pays ville commune departement pais provincia ciudad municipio estado cidade regione
comune gemeente woonplaats kommun kommune cntry ward precinct constituency neighbo* urban rural community countries
continent insee lsoa msoa tract canton prefecture boro"""

BACKGROUND = """date datetime timestamp time year month day weekday week quarter hour created updated datum jahr fecha
annee title email phone mobile contact language nationality citizen* married maritalstatus civil children dependents
household relationship education educ degree school occupation job work employ* profession income residence ethnic*
hospital facility clinic site centre center ward room bed unit department dept provider doctor physician nurse clinician
consultant practice arzt medecin medico insur* payer payor policy payment paid bill* invoice charge* cost* price fee
fees amount balance currency account consent* source version batch file url active deleted admin wait* satisfaction
sat_score rating weighting sms reminder* appointment* scheduled booking channel study studyid domain seq sequence visit
visit_no wave session cohort course class_year scholarship salary wage pay copay deductible premium claim* plan branch
team manager shift tenure marital* race siblings kids data centro hopital krankenhaus klinik station zimmer kasse
krankenkasse versicher* kosten precio prix importe entered recorded operator technician interviewer surgeon pharmacy
pharmacist prescriber gp npi ed *educ inc white medicaid medicare enrol* sport agegrp agegroup homeless* studyidn
jobclass no_show dna_flag referred_by referrer referral_source funder funding sessions recall mutua mutuelle modality
interpreter transport mins minutes slot band tariff queue letter* postage chaperone attended cancel* rebook*
confirmed_by timezone portal preferred_contact subtotal vat discount receipt"""
"""What any register of people may hold. In a table of patients, these are not health data."""

ADMINISTRATION = """by staff carer assistant receptionist secretary midwife dentist hygienist practitioner keyworker
caseworker coordinator officer hub office building floor wing bay box chair cubicle theatre theater venue locality
catchment destination parking locker appt booked arrival arrived check_in checked_in duration waiting due_back review
next_review notice registered registration list form forms file folder scanned filed signed signature archived
exported imported synced uploaded checked verified approved authorised authorized modified audit_trail owed owing
outstanding refund* deposit tax copayment excess funded contract voucher cash card sent printed newsletter marketing
opt_in opt_out gdpr permission preferred preference communication satisfied recommend* feedback hear_about heard_about
nps survey friendl* cleanliness living_situation housing tenancy sala habitacion cama planta turno cita factura pago
aseguradora raum bett termin behandler rechnung* betrag gebuhr* salle chambre lit rdv praticien montant tarif
reglement stanza letto importo quarto leito convenio valor kamer afspraak behandelaar bedrag"""
"""Who did the work, where and when, what it cost, and how the record is kept. Clinical words outweigh these."""

COUNTS = "count counts freq frequency number num of total percent percentage pct share rate anzahl"
"""A header of nothing but these, over numbers, counts the people in a group. `total` alone may be money."""

STATISTICS = """prevalence incidence cases deaths population per_capita headcount einwohner* fallzahl casos gdp
life_expectancy per_thousand total_votes electorate mortality_rate death_rate birth_rate infant_mortality"""
"""A header with one of these, over numbers, does so too."""

PRODUCTS = """sku ean gtin upc pzn barcode manufacturer brand supplier ingredient* pack_size package_size in_stock stock
product* artikel* hersteller wirkstoff* fabricant* fabricante bnf generic_name item_name"""
"""These describe goods."""

THINGS = """device* machine* equipment asset server host hostname firmware vehicle mileage engine order invoice shipment
shipping carrier warehouse quantity qty unit_price ticket ticker portfolio debit ledger url browser species breed animal
pet dog cow herd plant crop soil tree recipe movie film song album book isbn sensor sensors pig rabbit rat mouse litter
genus plot bestell* rechnung* auftrag* menge commande facture quantite pedido factura cantidad ordine fattura faktura
factuur"""
"""With one of these, or of `PRODUCTS`, the rows are not about the people whom they name."""

CONTESTS = "bib finish* lap laps pace chip_time gun_time runner horse jockey driver circuit distance office seat"
"""Beside one of these, a `race` is run."""

TRAITS = """sex gender gndr female male geschlecht sexe sexo genero sesso geslacht plec kjonn marital* married educ
education dob birth*"""
"""These describe a person. Machines and wines have an age too, so `AGES` say less."""

SUBJECTS = "respondent* participant* member* resident person defendant offender inmate subject_id subjid"
"""People whom a table is about, as it need not be about a `user` or a `client`."""

NAMED_BY_ROLE = """employee patient student pupil member person guest passenger applicant candidate voter elector tenant
volunteer donor participant child parent guardian mother father spouse partner next_of_kin emergency_contact manager
supervisor teacher doctor physician nurse paciente paziente pacjent empleado salarie first last given family middle imie
nombres apellidos etunimi sukunimi fornavn etternavn efternavn mitarbeiter soyad soyadi forename ship_to bill_to
known_as nickname alias maiden holder trabajador titular titulaire kontoinhaber inhaber ansprechpartner roepnaam rufname
carer caseworker officer coach sorgeberechtigte erziehungsberechtigte witness resident midwife dentist hygienist
therapist counsellor counselor clinician practitioner psychologist physio physiotherapist surgeon gp pharmacist worker
keyworker assessor adviser advisor mentor mentee tutor lecturer instructor trainer headteacher principal learner trainee
apprentice fundraiser trustee organiser organizer leader captain umpire referee player athlete recruiter interviewer
approver reviewer assignee requester requestor reporter caller complainant claimant appellant defendant suspect victim
offender inmate solicitor inspector technician engineer salesperson rep cashier attendee delegate visitor nominee
beneficiary dependant dependent sibling nok informant signatory councillor assigned_to by sachbearbeiter betreuer lehrer
schuler responsable responsavel aluno alumno eleve consulent nominativo"""
"""Among people, capitalised words under one of these are names, however rare."""

CODE_OR_LABEL = """code codes cd id key no nr num label lbl desc descr description text txt name value val raw group grp
cat category other detail details specify codigo libelle bezeichnung schlussel"""
"""Two headers that differ only in these, as `faith_code` and `faith_label` do, give one thing in two ways."""

ABOUT_SERVICES = """insur* plan provider center centre facility check service area board authority training safety
orientation_date street road lane ins price tax terrace"""
"""`health_plan` and `medical_centre` do not tell of a person's health, nor `church_street` of their faith."""

FOODS = """carbs carbohydrate* fiber fibre sat_fat saturated_fat serving* portion sugars total_fat"""
"""Foods have cholesterol too."""

AGES = "age alter edad idade eta leeftijd wiek alder agea agegrp agegroup"

ORGANISATIONS = """school establishment academy college university hospital trust practice authority council company
employer organisation organization branch department directorate division cost_centre cost_center charity parish urn org
force constabulary icb ccg pcn agency library"""
"""With a size of its own, one of these is a group, as a place is."""

SIZES = """votes turnout fte enrolment enrollment number_of_pupils number_of_students number_of_employees
number_of_staff on_roll list_size inhabitants habitants habitantes inwoners stimmen residents households"""
"""These give the size of a group, as `STATISTICS` do, but may also be said of one person."""

ADDRESS_PARTS = """house_number house_no house_name hausnummer hausnr huisnummer huisnr civico street_name logradouro
ulica straat strasse"""
"""An address may be split, so these need not hold both a number and a street."""

MACHINES = """vehicle make model mileage odometer vin engine machine* equipment asset firmware fault* error_code parts
technician mechanic downtime work_order repair* warranty serial hostname server fahrzeug* maschine* anlage ticket sla
assignee assignment_group resolution last_service"""

PLANTS = """tree trees species latin_name scientific_name botanical* common_name genus cultivar variety crop* soil plot
yield leaf canopy dbh orchard fungicide pesticide harvest* hectare*"""

AILMENTS = "diagnosis diagnoses diagnose symptom* disease* treatment condition health krankheit* severity"
"""These are said of `MACHINES` and `PLANTS` too."""

STOCK = """on_hand in_stock stock reorder* par_level shelf bin_location pack pack_size bestand lagerort mindestbestand
rack batch_number batch_no lot_number"""

DISHES = "dish dishes cuisine recipe* menu menu_item gericht"

ANIMALS = """breed species ear_tag sire dam herd flock milk_yield calving lambing microchip* neutered spayed animal pet
vet kennel tierart"""
"""These describe an animal."""

ANIMAL_CARE = """vaccin* medication* procedure drug dose"""
"""These are said of `ANIMALS` too, as `AILMENTS` are."""

OWNERS = "owner* keeper adopter besitzer* halter proprietaire propietario eigenaar"

HURT_BY_ANIMALS = """victim bite* bitten attack* exposure handler assistance injur* applicant participant employee
staff"""
"""With one of these, it may be a person beside the animal who is treated."""

ACCOUNTS = """budget* variance forecast actuals outturn headcount premises rent utilities supplies overheads
depreciation revenue expenditure profit ebitda cost_centre cost_center fiscal_year marketing materials"""
"""These are headings of a budget or of accounts."""

PAY_BILLS = "salaries wages salaires gehalter lohne salarios sueldos stipendi salarissen"
"""In `ACCOUNTS`, these are the pay of many people together."""

SAMPLES_OF_NATURE = """sample_point sampling_point nitrate turbidity conductivity dissolved_oxygen coliform* hardness
borehole river effluent soil salinity"""
"""Water and soil have sodium, a pH and a laboratory result too."""

ACCUSED = """inmate defendant offender prisoner arrestee detainee probationer perp perpetrator suspect accused convict
parolee arrest_key arrest_id"""
"""Where the rows are these people, a `charge` or a `court` is part of a criminal record."""

AVERAGES = "mean median average avg"

MANY_PEOPLE = "people persons patients pupils students employees members customers respondents participants"

TALLIES = """number_of no_of num_of count rate_per per_head items offences offenses crimes incidents admissions
referrals attendances beneficiaries arrests"""
"""Beside a place or an organisation, many different numbers under one of these are the sizes of groups."""
