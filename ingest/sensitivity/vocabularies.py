"""The words that show the special categories, in English, German, French, Spanish, Italian, Portuguese, Dutch, Polish
and the Scandinavian languages.

Words are in lower-case ASCII. `diagnos*` stands for any word that starts so, `*itis` for any that ends so, and
`blood_pressure` for two words in a row, with or without a gap.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, eq=False)
class Vocabulary:
    """How headers and values speak of one kind of data."""

    kind: str
    noun: str
    headers: str
    """A header with one of these names the kind, whatever its values are."""
    hints: str = ""
    """A header with one of these may name it, as `race` may. Its values decide."""
    questions: str = ""
    """A header with one of these names it if its values are yes and no, as those of `union` can be."""
    beside_others: str = ""
    """A header with one of these names it only in a table that has such data already. See `tables`."""
    unless: str = ""
    """A header with one of these is about something else."""
    terms: str
    """Values with these hardly ever mean anything else."""
    vague_terms: str = ""
    """Values with these count only beside the `terms` or under a hint, since `White` is also a colour."""
    codes: str = ""
    """Whole values that count only under a hint."""
    fewest_terms: int = 2
    """The different terms that it takes where the header says nothing."""


DISABILITY = Vocabulary(
    kind="disability",
    noun="disabilities",
    headers="""access_needs disabilit* impairment_type special_needs educational_needs reasonable_adjustment* sen_status
    sen_provision sen_type behinderung* schwerbehind* behindert gdb pflegegrad pflegestufe handicape* rqth invalidite
    situation_de_handicap discapacid* discapacitad* minusvali* disabilita invalidita deficiencia* deficiente
    arbeidsbeperking arbeidshandicap functiebeperking niepelnospraw* funktionsnedsatt* funksjonsnedsett*
    registered_disabled""",
    hints="disabled handicap impairment impairments needs adjustments accommodation accommodations beperking sen pcd",
    questions="disabled handicap handicapped impaired wheelchair_user sen pcd blind deaf",
    beside_others="disabled impairment impairments sen",
    unless="""parking bay bays spaces toilet toilets entrance access golf confident friendly""",
    terms="""disabilit* wheelchair_user hearing_impair* visual_impair* visually_impaired sight_impaired deaf deafness
    blindness partially_sighted dyslex* dyspraxi* learning_difficult* mobility_impair* physical_impair* amputee
    paraplegi* hard_of_hearing *behinderung schwerbehind* gehorlos* rollstuhlfahrer* malvoyant* malentendant*
    discapacid* deficiencia* deficiente cadeirante disabilita slechthorend slechtziend niepelnospraw* cerebral_palsy
    down_syndrome downs_syndrome low_vision sign_language screen_reader guide_dog hearing_loss autism_spectrum spld slcn
    semh pmld mld learning_disabilit* sensory_impair* speech_impair* dyscalculi* asperger* autistic braille hearing_loop
    hearing_aid* zimmer_frame walking_frame mobility_scooter assistance_dog rolstoel scootmobiel""",
    vague_terms="""blind autis* adhd wheelchair hearing mobility visual physical sensory mental cognitive learning
    moteur visuel auditif psychique fisica auditiva intelectual not_disabled asd asc sld ohi speech dyslexic large_print
    step_free extra_time scribe hoist stairlift traplift rollator walker crutches walking_stick bedbound housebound""",
)

HEALTH = Vocabulary(
    kind="health",
    noun="health data",
    headers="""pulse_rate respiratory_rate resp_rate oxygen_saturation spo sbp dbp high_bp resting_bp bp_sys* bp_dia*
    glucose glycaemi* glycemi* glucosa glicemia creatinin* haemoglobin hemoglobin* hematocrit haematocrit platelet*
    bilirubin triglycerid* hdl ldl egfr troponin leukocyte* lymphocyte* wbc rbc ecg ekg biopsy tumor_size tumour_size
    metasta* gestation* menstrua* menopaus* contracepti* birth_defect* drug_use drug_abuse substance_use substance_abuse
    alcohol_use alcohol_consumption alcohol_intake lab_result* lab_abnormal phq apgar prognosis tipo_sangre
    tipo_sanguineo tension_arterial presion_arterial pressao_arterial tension_arterielle antecedentes_medicos
    antecedents_medicaux diagnosis diagnoses diagnosed diagnose diagnosen *diagnose diagnosi diagnostico diagnosticos
    diagnoza diagnos diagnosecode diagnosekode diagnoskod icd cie_code cim_code snomed* drg atc_code rxnorm ndc disease
    diseases illness illnesses comorbid* symptom symptoms symptome sintoma sintomas sintomi medication* medicine
    medicines medicament* medikament* medikation arzneimittel* medicijn* medicatie geneesmiddel* farmaco farmaci
    lakemedel legemiddel leki prescription prescriptions drug_name allergy allergies allergie allergien alergia alergias
    allergi hiv vih hiv_status medical_condition* medical_history medical_note* health_condition* mental_health
    health_problem* health_issue* chronic_condition* chief_complaint sickness_reason sick_reason cause_of_death
    blood_type blood_group blood_pressure blood_glucose blood_sugar blutgruppe blutdruck groupe_sanguin grupo_sanguineo
    gruppo_sanguigno bloedgroep grupa_krwi systolic diastolic hb_a cholesterol chol hba bmi heart_rate viral_load
    pregnan* schwanger* grossesse embaraz* gravidanza zwanger* vaccinat* vaccine immunis* immuniz* impfstatus impfung*
    smoker smoking_status smoking_history raucher fumeur fumador krankheit* *erkrankung *erkrankungen befund anamnes*
    gesundheitszustand maladie maladies pathologie* etat_de_sante enfermedad* patologia* estado_de_salud malattia
    malattie stato_di_salute doenca doencas ziekte aandoening* choroba choroby rozpoznanie sjukdom* sygdom* sykdom*
    medical_info* medical_detail* medical_alert* health_note* chronic_disease* blutzucker tani teshis sairaus diagnoosi
    diagnoz* penyakit""",
    hints="""health condition conditions diag dx cid cie cim drug drugs treatment therapy
    complaint problem reason medical injury procedure sante salud salute saude gesundheit traitement tratamiento""",
    questions="""smoking smokes smoke tobacco alcohol drinker drinking stroke cancer depression fever cough fatigue
    pain nausea headache surgery transplant hospitalised hospitalized icu intubated ventilated infection infected
    disorder syndrome hepatitis thyroid kidney liver renal cardiac cardio coronary cardiovascular chd cvd ckd dm htn
    tb std sti iud allergic vomiting diarrh* dyspn* wheez* seizure* swelling edema oedema jaundice rash itching
    insomnia obese overweight suicid* self_harm addict* opiate* opioid* cocaine heroin cannabis psychiatr* tabac
    tabaquismo fuma""",
    beside_others="""treatment treatments therapy procedure procedures reaction allergen* history antecedent*
    complaint* presenting_problem* exam examination findings dose dosage drug drugs pulse resp blood rh lab
    test_result* condition conditions severity behandlung therapie traitement tratamiento tratamento terapia
    behandeling leczenie sanguin""",
    unless="""plant crop leaf vehicle engine fault error server network sensor supplier manufacturer price cost stock
    test_suite detector alarm free allowed area room""",
    terms="""diabet* prediabetes asthma asthme asma astma hypertens* hipertens* ipertension* bluthochdruck hiv copd
    *itis *aemia anemia anemie leukemia *lipidemia carcinom* melanoma lymphoma tumour tumor breast_cancer lung_cancer
    prostate_cancer pneumoni* neumonia epilep* dementia demenz alzheimer* parkinsons schizophren* bipolar_disorder
    anxiety migraine migrane influenza grippe gripe covid malaria tubercul* sepsis obesity obesite obesidad eczema
    psoriasis osteoporos* arthrose artrosis heart_failure heart_disease* heart_attack myocardial infarct* *infarkt
    fibrillation angina kidney_disease renal_failure sclerosis *thyroidism back_pain chest_pain insuffisance
    insuficiencia *insuffizienz cukrzyca nadcisnienie zapalenie *entzundung depressive depressione depresion depressao
    ptsd anorexia bulimia chlamydia syphilis gonorrh* *ectomy chemotherap* dialysis *statin *statine *statina *opril
    *april *ipril *sartan *olol *prazole *prazol *cillin *cilline *cilina *mycin *oxacin *oxetine *oxetina *oxetin
    *azepam *azolam *dipine *dipin *dipino *formin *formine *formina *triptyline *thyroxine *thyroxin insulin* warfarin
    paracetamol acetaminophen ibuprofen* aspirin* naproxen diclofenac codeine morphine tramadol oxycodone methadone
    sertralin* citalopram escitalopram quetiapin* risperidon* olanzapin* gabapentin* salbutamol albuterol predniso*
    furosemid* *thiazide clopidogrel methotrexat* ritalin *opathy *algia *plegia *penia *uria *sarcoma *blastoma myeloma
    cirrhosis fibrosis thrombosis stenosis scoliosis psychosis endometriosis embolism aneurysm hernia gout coeliac
    celiac crohn* lupus sciatica concussion miscarriage migraines hay_fever nut_allergy peanut_allergy epipen inhaler
    panic_attack* mental_health musculoskeletal gastrointestinal blood_pressure cancer_treatment *cycline *gliptin
    *gliflozin *parin *oxaban *setron *triptan *caine *sone *umab *ximab *tinib *ovir bupropion venlafaxin* lamotrigin*
    levetiracetam montelukast cetirizin* adderall xanax prozac zoloft ventolin""",
    vague_terms="""cancer depression stroke flu cold cough fever headache nausea stress infection fracture injury
    surgery disorder syndrome disease pain allergy pregnancy krebs fieber fievre fiebre sick illness sprain strain burn
    laceration cut bruise vomiting diarrh* dizziness rash stomach dental medical hospital operation burnout allergic
    injured erkaltung ruckenschmerzen dolor douleur bruising bruised graze abrasion contusion dislocation puncture scald
    whiplash ligament swelling bleeding fainting seizure* insomnia panic low_mood ocd bereavement trauma self_harm
    suicidal addiction alcohol cannabis cocaine heroin opiate* amphetamine* catheter incontinen* frail* caesarean
    forceps ventouse psychiatri* somati* psychogeriatri* cardiac respiratory viral virus chest stomach_bug toothache
    fatigue pregnant cefalea tos febre dor tosse febbre kopfschmerz* husten koorts""",
    fewest_terms=3,
)

SEXUAL_ORIENTATION = Vocabulary(
    kind="sexual-orientation",
    noun="sexual orientations",
    headers="""sexual_orient* sex_orient* sexualorient* sexuality sex_life sexual_partner* sexually_active
    sexual_identity sexual_preference* lgb lgbt* sexuelle_orientierung sexualitat orientation_sexuelle
    orientacion_sexual orientacao_sexual orientamento_sessuale geaardheid seksuele_voorkeur orientacja_seksualna
    sexuell_laggning seksuel_orientering seksuell_orientering""",
    hints="orientation orientierung orientacion orientacao orientamento orientacja",
    beside_others="orientation",
    unless="complete completed done attended date session training",
    terms="""heterosex* homosex* bisex* pansex* asexual* heteroseks* homoseks* biseks* eterosess* omosess* bisess*
    heterossex* homossex* bissex* lesbian* lesbienne lesbisch lesbica lesbijka schwul queer""",
    vague_terms="straight gay hetero homo bi",
)

RELIGION = Vocabulary(
    kind="religion",
    noun="religions or beliefs",
    headers="""relig* konfession* kirchensteuer* kirchenzugehorigkeit glaubensbekenntnis geloof geloofsovertuiging
    godsdienst levensbeschouwing wyznanie trosretning trossamfund trossamfunn uskonto church_member*
    church_attendance baptism* bapteme taufdatum mezhep""",
    hints="faith belief beliefs denomination denom creed confession confessione credo culte glaube church kirche",
    questions="baptised baptized",
    beside_others="faith denomination denom creed confession church",
    unless="holiday holidays festival building site education studies",
    terms="""catholic* katholi* catolic* cattolic* katolic* katolsk rzymskokatolick* protestant* muslim* musulman*
    muculman* moslim islam islamisch jewish judaism judisch juif judio ebraic* joods hindu hinduism* hindou buddhis*
    bouddhis* budis* buddis* boeddhis* sikh sikhism atheis* athee ateo ateu agnosti* christianity anglican methodist
    baptist lutheran presbyterian episcopal* pentecost* mormon jehovah* quaker evangelisch evangelic* konfessionslos
    chretien* prawoslaw* no_religion church_of_england sunni shia shiite adventist latter_day humanist zoroastrian*
    bahai taois* shinto* rastafari* wicca* coptic greek_orthodox russian_orthodox espirita umbanda candomble hervormd
    gereformeerd""",
    vague_terms="christian christen christlich cristiano cristiana orthodox* ortodox* pagan spiritual jain",
    codes="ev rk",
)

ETHNICITY = Vocabulary(
    kind="ethnicity",
    noun="ethnic origins",
    headers="""ethnic* ethni* etnia etnias etnic* etnisk* etnisit* etniczn* racial raca_cor cor_raca race_ethnicity
    migrationshintergrund migratieachtergrond volkszugehorigkeit indigenous_status aboriginal caste skin_colour
    skin_color hautfarbe""",
    hints="race races raza raca razza rasse rasa descent ancestry heritage origin background cor eth",
    questions="hispanic latino indigenous bame minority",
    beside_others="race raza raca ancestry descent eth hispanic",
    unless="food cuisine restaurant",
    terms="""hispanic latino latina latinx caucasian asian african_american afro_american* native_american
    american_indian alaska_native alaskan_native native_hawaiian pacific_islander white_british white_irish white_other
    other_white black_british black_african black_caribbean multiracial biracial mixed_race more_races aboriginal maori
    gypsy irish_traveller romani sinti gitan* mestiz* indigena afrodescend* parda pardo wbri first_nations inuit metis
    torres_strait amerindian afro_caribbean han_chinese uyghur kurdish yoruba igbo hausa zulu xhosa dalit
    scheduled_caste scheduled_tribe""",
    vague_terms="""white black mixed arab african pakistani bangladeshi coloured branca branco preta preto amarela negra
    negro blanca blanco""",
    codes="w b a h i o m",
)

POLITICS = Vocabulary(
    kind="politics",
    noun="political opinions",
    headers="""political_part* political_affil* political_view* political_opinion* political_lean* political_orient*
    political_belief* political_pref* political_ideology party_affil* party_registration party_member*
    party_identification party_preference voting_intention vote_intention vote_choice polviews parteizugehorigkeit
    parteimitglied* parteipraferenz wahlabsicht politische_einstellung politische_meinung parti_politique
    opinion_politique opinions_politiques intention_de_vote partido_politico afiliacion_politica ideologia_politica
    intencion_de_voto intencao_de_voto filiacao_partidaria partito_politico orientamento_politico politieke_voorkeur
    politieke_partij poglady_polityczne partisympati""",
    hints="""party partyid partei parti partido partito partij partia vote voted voto politics political ideology
    affiliation leaning""",
    beside_others="partyid partei politics political ideology vote",
    terms="""democrat democrats republican republicans libertarian liberal_democrat* lib_dem tory tories labour_party
    conservative_party green_party ukip snp plaid_cymru sinn_fein reform_uk socialist* communist* spd cdu csu fdp afd
    die_linke psoe podemos rassemblement_national france_insoumise republicains forza_italia partito_democratico vvd
    pvda pvv groenlinks socialdemokrat* sozialdemokrat* very_liberal very_conservative far_left far_right centre_left
    centre_right center_left center_right social_democrat* bjp ndp bloc_quebecois fianna_fail fine_gael ovp fpo lfi
    fratelli_d psdb sumar ciudadanos moderaterna arbeiderpartiet""",
    vague_terms="""labour labor conservative liberal democratic green greens grune grunen linke independent moderate
    progressive vox pp lega cda pis left_wing right_wing gauche droite izquierda derecha trump biden harris obama
    clinton romney macron le_pen melenchon lula bolsonaro lab con ld""",
    codes="dem rep lib grn una ind con lab ld d r",
)

UNION_MEMBERSHIP = Vocabulary(
    kind="union-membership",
    noun="union membership",
    headers="""trade_union* trades_union labor_union labour_union union_member* union_dues union_fee* union_status
    tu_member* tu_sub* tu_deduction*
    union_sub* union_deduction* union_affil* unionised unionized gewerkschaft* syndicat syndical* syndique* sindicato
    sindical sindicaliz* sindacato sindacal* vakbond* zwiazek_zawodowy zwiazki_zawodowe fackforbund fackforening*
    fagforening*""",
    hints="union",
    questions="union",
    beside_others="union",
    unless="credit european customs western rugby copropriete",
    terms="""unison usdaw nasuwt unite_the_union teamsters seiu afscme uaw ibew ufcw ig_metall ig_bce ver_di cfdt cftc
    force_ouvriere ccoo cgil cisl fnv cnv solidarnosc union_member non_union cupe unifor afl_cio iatse unite_here aslef
    siptu""",
    vague_terms="unite gmb pcs rmt cwu neu ucu rcn cgt ugt uil verdi gew",
    codes="member nonmember",
)

BIOMETRIC = Vocabulary(
    kind="biometric",
    noun="genetic or biometric data",
    headers="""biometri* fingerprint_template finger_template face_template face_embedding* face_encoding* faceprint
    voiceprint voice_print iris_scan iris_code iris_template retina_scan palm_vein dna_profile genetic_test*
    fingerabdruck huella_dactilar empreinte_digitale""",
    unless="enabled device reader",
    terms="",
)

CRIMINAL_RECORD = Vocabulary(
    kind="criminal-record",
    noun="criminal records",
    headers="""criminal_record* criminal_history criminal_conviction* convictions prior_conviction* vorstrafe*
    fuhrungszeugnis casier_judiciaire antecedentes_penales antecedentes_criminais precedenti_penali strafblad""",
    terms="""summons charged convicted acquitted imprisonment custodial suspended_sentence community_resolution
    community_order referral_order youth_caution conditional_discharge offensive_weapon* stolen_goods controlled_drugs
    shoplifting burglary robbery criminal_damage drink_driving manslaughter felony misdemeanor dui larceny homicide
    murder kidnapping affray abh gbh common_assault aggravated_assault sexual_assault indecent_assault drug_possession
    drug_trafficking possession_of_cannabis intent_to_supply dangerous_drugs dangerous_driving embezzlement
    money_laundering perjury extortion disorderly_conduct breach_of_peace youth_rehabilitation absolute_discharge
    conditional_caution diebstahl korperverletzung freiheitsstrafe""",
    vague_terms="""arrest arrested caution theft assault fraud possession probation arson battery forgery harassment
    stalking trespass* vandalism strangulation rape weapon* public_order speeding guilty dismissed fined discharge
    remand* bail parole custody prison yro dto""",
    fewest_terms=3,
)

VOCABULARIES = (
    DISABILITY,
    HEALTH,
    SEXUAL_ORIENTATION,
    RELIGION,
    ETHNICITY,
    POLITICS,
    UNION_MEMBERSHIP,
    BIOMETRIC,
    CRIMINAL_RECORD,
)

ABOUT_GROUPS = """count counts total pct percent percentage share prevalence incidence cases deaths population average
avg mean median per_capita number_of anzahl anteil taux tasa"""
"""A header with one of these is about many people, as `diabetes_prevalence` is."""

COMMON_DIAGNOSES = """A09 A41 B20 B34 C18 C34 C50 C61 D50 D64 E03 E10 E11 E55 E66 E78 E86 E87 F03 F10 F17 F20 F31 F32
F33 F41 F43 F84 F90 G20 G30 G35 G40 G43 G47 H10 H25 H52 H66 I10 I11 I20 I21 I25 I48 I50 I63 I70 I83 J00 J01 J02 J03
J06 J18 J20 J30 J40 J44 J45 J96 K21 K29 K35 K40 K52 K57 K59 K80 L03 L20 L30 L40 M16 M17 M19 M25 M51 M54 M75 M79 M81
N17 N18 N20 N39 N40 O80 R05 R06 R07 R10 R11 R42 R50 R51 R53 R55 S06 S52 S72 S82 S93 T78 U07 Z00 Z01 Z12 Z23 Z30 Z34
Z38 Z51 Z79"""
"""Much used categories of ICD-10. They tell diagnoses from shelves and sections, whose codes have the same shape."""

YES_AND_NO = "yes no y n ja nein nee nej nei j oui non si sim nao tak nie"
NO_ANSWER = """null nil na n_a n_d nan none unknown other others not_stated not_specified not_known not_disclosed
undisclosed declined refused prefer_not_to_say vacant eliminated redacted withheld keine keine_angabe sonstige aucun
aucune autre otro otra ninguna ninguno altro nessuna outro nenhum nenhuma geen brak"""
"""Whole values that say nothing either way."""
