"""The words that show a kind only together with the rest of a table. They are written as in `vocabularies`."""

OF_PEOPLE = {
    "disability": """disabled disab disabl dis_status handicap* handcap impair* sen send_status ehcp iep pcd wheelchair
    learning_dif* learn_dif lldd diffwalk diff_walk* accessibility_need* accessibility_req* access_req* support_need*
    additional_need* assistive adjustments_need* adjustments_req* accommodation_req* accommodations accommodation_need*
    mobility_aid* hearing_aid* hearing_loss dyslex* autis* adhd deaf ada_status ada_accommodation* special_ed* sped
    special_assistance dla pip_award beperking wajong oeth mdph adl adldiff physlim term_condition* term_illness
    limiting limited_activit* day_activities attendance_allowance blue_badge ssdi exceptionalit* neurodiver* disable
    disabling sen_need* sen_cat* sen_code sen_support sen_stage senco send_need* send_support ehc primary_need
    secondary_need special_need* asn aln learning_support exam_access access_arrangement* extra_time dsa pip_daily
    pip_mobility pip_rate pip_dla dla_care dla_mobility lcwra lcw incapacity esa_group ssi ndis motability
    guaranteed_interview two_ticks access_to_work workplace_adjustment* peep sight_loss bsl walking_aid* support_reason
    forderbedarf* forderschwerpunkt* nachteilsausgleich* inklusion* aah ulis pps_handicap nee neae
    necessidades_especiais necesidades_especiales dependencia legge""",
    "health": """bp sysbp diabp trestbps restbp restecg thalach pulse spo sao fio pco fev fvc pef gcs ecog karnofsky
    karno nyha nihss mmse moca bdi hamd madrs panss gad epds cesd ces_d hads apache tnm gleason psa tsh crp esr inr hgb
    hb hemo hct mcv mchc plt bun creat chol* tchol totchol hdl ldl trig gluc* glu fbs fbg ogtt insulin albumin bili sgot
    sgpt ggt alp alkphos ferritin cortisol fibrinogen neutrophil* eosinophil* urea uric serum urine urin* sputum lipid*
    imc htn chd cvd cad chf ckd copd afib lvef ejection_fraction arrhythm* ischem* ischaem* stenosis heart cardiac
    coronary lung liver kidney renal hepat* thyroid tumor* tumour* cancer* malignan* lesion* polyp* ulcer* histolog*
    patholog* cytolog* chemo* radiother* relapse* remission transplant* surgery surgical anesth* anaesth* intubat* icu
    hospitali* readmi* inpatient meds rx dx dosage antibiotic* antidepress* steroid* inhaler epipen allerg* intoleranc*
    vaccin* vax tetanus mmr covid* pcr_result sick_note fit_note sickness_type medical medically clinical_note* health
    healthy hlth genhlth menthlth physhlth injury injuries injured body_part pain fever cough nausea smok* cigarette*
    cigs cigs_per_day nicotine tobacco alcohol* drinks_per cannabis marijuana_use cocaine heroin overdose rehab addict*
    depress* anxiety anxious panic_attack* psychiatr* psychos* psychot* suicid* self_harm counseling counselling
    therapist eating_disorder insomnia apnea apnoea gravida lmp trimester miscarriage* caesarean cesarean c_section
    breastfe* ivf infertil* birth_weight birthwt bwt preterm gest* fetal foetal body_fat body_temp* waist_circ*
    visual_acuity iop caries periodont* tooth dental_history std stds sti hpv hbv hcv cpt hcpcs loinc meddra
    adverse_event* side_effect* occupational_health oh_referral fit_for_work fitness_to_work drug_test* drug_screen*
    puls blutzucker cholesterin krankmeldung krankschreibung au_grund vorerkrank* beschwerden unvertraglich* pouls
    glycemie tabagisme arret_maladie glucemia colesterol* tabaquismo tabagismo fumante gestante baja_medica
    motivo_consulta pressione fumatore bloeddruk roker klacht* verzuimreden cisnienie tetno blodtryck blodtryk blodtrykk
    *hlth *health premie prematur* prenat* immun diagtime back_problem* hrtrate presenting_complaint*
    presenting_problem* presenting_issue* vas verletzung* blessure* lesao infortun* letsel dnacpr dnar dnr waterlow
    braden barthel must_score frailty part_of_body aid_given heart_condition* par_q dizziness masernschutz
    main_substance primary_substance injecting naloxone methadone hep_a hep_b hep_c camhs baby_wt baby_weight edd
    due_date_baby antenatal postnatal perinatal obstetric* mode_of_delivery mode_of_birth stillbirth* eyesight eye_test*
    vision_test* hearing_test* audiometr* audiogram spirometr* havs lung_function health_surveillance blood_test*
    breath_test* urinalysis travel_sick* smi mental_capacity mental_impair* dols mha sectioned cpa_level care_needs
    nursing_needs end_of_life palliative hospice continence incontinen* catheter* stoma dysphagia iddsi pressure_sore*
    falls_risk news_score efi qrisk* frax cha_ds wemwbs swemwbs core_om sdq rcads wsas dass pcl phq audit_c audit_score
    dast eq_vas promis risk_to_self substance* opiate* opioid* detox* sobriety bbv asthma* anaphyla* seizure*
    concussion* sick_days days_sick sick_leave sickness ssp bradford_factor bradford_score self_cert* ill_health fmla
    workers_comp krankentage krankheitstage attest grondslag ziekteverzuim antecedentes incapacidad_temporal
    atestado""",
    "sexual-orientation": """sexor* sex_or sexuality orientation sogi gay lesbian bisexual same_sex samesex transgender
    trans_status trans_history gender_identity gender_reassign* attracted_to sexual* msm partner_gender partner_sex
    seeking_gender gender_preference as_at_birth""",
    "religion": """faith denom* creed church* bapti* christen* godparent* godfather godmother communion communicant
    sacrament* catechi* congregation* parishioner* tithe* tithing worship* pray* bible sunday_school born_again reborn
    salvation believer god spiritual* mosque masjid zakat shahada ramadan synagogue shul mitzvah yahrzeit hebrew_name
    gotra sect madhab catholic protestant muslim jewish hindu christian evangelical mormon atheist tauf* getauft
    konfirm* firmung erstkommunion kirche* kist pfarrei gottesdienst* bapteme paroiss* bautis* bautiz* comunion batis*
    batiz* crisma igreja iglesia battesim* comunione cresima parrocchia doop* gedoopt belijdenis kerk* chrzt* chrzest
    bierzmowan* komunia komunii dopdatum forsamling agama rlgblg rlgdnm rlgatnd rlgdgr konf churatd relblf rel_belief
    community_background""",
    "ethnicity": """race races raza raca razza ancestry descent eth ethn ethgrp hisp* latino latina latinx black
    nonwhite non_white afam african_american asian caucasian aboriginal indigenous indigena first_nation* maori iwi
    tribe tribal minority bame bme bipoc urm roma quilombola atsi eeo_race population_group *race racegrp ethrace minrty
    indig clan ethnie ethnic* heritage""",
    "politics": """politic* polit* polparty polview* partyid party_id partisan* ideo* left_right lrscale lr_scale libcon
    lib_con links_rechts voted_for vote_for votefor past_vote last_vote recall_vote presvote* pres_vote would_vote
    will_vote vote_recall vote_pref* candidate_pref* preferred_candidate candidate_support* preferred_party
    party_support* party_vote* party_lean* party_choice democrat* republican* liberal tory brexit eu_ref euref
    referendum trump biden obama clinton romney pres_approv* approval_pres* approve_pres* presidential cappun
    death_penalty capital_punishment gunlaw gun_law* gun_control yard_sign lawn_sign sonntagsfrage zweitstimme
    erststimme wahlentscheid* partei* intencion_voto recuerdo_voto recuerdo_de_voto intention_vote stemgedrag
    stemvoorkeur vote party_reg* party_cd party_code polint* prtv* party""",
    "union-membership": """union unions bargaining_unit barg_unit shop_steward check_off checkoff works_council
    betriebsrat* tu_rep strike_pay strike_ballot unionhh joined_union""",
    "biometric": """fingerprint finger_print face_id faceid genotype* genetic* allele* snp haplo* karyotyp* brca apoe
    dna mutation* zygosity""",
    "criminal-record": """offence* offense* arrest* convict* felon* misdemean* parole* prison* jail* incarcerat* recid*
    priors_count sentence_length crime_type charge_desc* charge_degree dbs background_check reoffen* offending
    dbs_result dbs_outcome dbs_status dbs_disclosure crb straftat* delikt* delito* reato infraction_penale ofns
    arrest_date date_of_arrest arrest_type arrest_charge arrest_reason arrested pnc pncid cro_number nomis noms oasys
    ogrs rosh mappa asbo cautions caution_date reprimand* bail_status bail_condition* bail_amount remand* custody_status
    custodial sentence_date sentence_type sentenced sentencing plea verdict court_outcome court_order probation_officer
    curfew unpaid_work restraining_order warrant warrants barred_list pvg disclosure_result police_check vetting_result
    penalty_points licence_points license_points points_on_licence endorsement_code* driving_ban dui dwi crime crimes
    criminal*""",
    "birth-date": """bday bdt birth* geb_dat* gebdat* nasc nac naiss ne_le ne_e_le nato_il nata_il fodd fodt""",
    "salary": """income* earning* earn bonus bonuses commission ctc ote pay sal stipend severance hourly_rate hourly
    annual_rate base_rate comp_ratio compa_ratio total_comp* faminc hhinc* hh_inc einkommen *einkommen verdienst entgelt
    bezuge vergutung revenu revenus ingreso* renta renda reddito ral inkomen loon *loon dochod* pensja zarobki inkomst
    lonn palkka maas gaji *wage *income *salary earns inc annual_inc realrinc sonderzahlung* beitragsgrundlage*
    auszahlung* urlaubsgeld weihnachtsgeld devengado* devengo* percibir net_a_payer net_imposable vakantiegeld proventos
    daily_rate day_rate monthly_rate taux_horaire salarial* stundensatz redundancy_pay* pilon annual_base placa premia
    rsu rsus stock_option* equity_grant* equity_award* ltip current_base new_base proposed_base base_amount
    current_package total_package total_reward* total_cash merit_increase pay_rise raise_amount pensionable* taxable_pay
    take_home back_pay holiday_pay smp tronc honorar* emolument* per_annum rate_per_hour gross_value gross_ytd
    net_ytd""",
    "iban": """account_number account_no acct_no acct_num* bank_acc* sort_code routing_number konto_nr rib clabe bsb
    dd_sort dd_account direct_debit""",
    "phone": """ph mob contact number_home gsm tlf tfno fone komork* puhelin* mobiel mobil cellulare telemovel landline
    notfallnummer direct_dial ddi ice emergency_number emergency_no daytime_number evening_number home_number
    work_number tele telno mobno""",
    "street-address": """residence home ulica rue calle rua via straat gata gatuadress logradouro wohnort property
    dwelling house_number house_no house_name hausnummer hausnr huisnummer huisnr civico street house mailing
    first_line""",
    "national-id": """id_number identity_number identification_number national_number tin itin tfn pan rut rg nif nss
    nin cnic nik cedula ausweis* personalausweis* sv_nummer svnr dowod* license_number licence_number license_no
    licence_no medicare drivers driving_licence afiliacion_ss seguridad_social kvnr versichertennummer secu upn uln usi
    ssid_state mbi hicn medicaid_id medicaid_number medicaid_no chi_number chi_no nhi ohip health_card pps ppsn utr ird
    nid dl_number dl_no drivers_lic* visa_number visa_no brp share_code alien_number home_office_ref residence_permit
    travel_document emirates_id iqama uan esic cnp oib jmbg egn rodne_cislo rijksregister* insz niss cns""",
}
"""Where the rows are about people, a header with one of these names the kind."""

RELATED = {
    "disability": """need needs adjustment* accommodation support_plan mobility hearing vision sight speech carer aids
    equipment provision voorziening hulpmiddel* adaptation*""",
    "health": """bmi ast ldh alb sodium potassium calcium chloride bicarbonate lactate iron oxygen saturation plasma
    blood vitamin hormone antibod* platelets mortality onset treatment* treat trt tx therap* placebo dose drug* regimen
    length_of_stay mri xray x_ray ultrasound specimen angina exang oldpeak thal cpr infect* fracture* wound* bleed*
    stroke seizure* sleep* stress mood fatigue appetite physical_activity mental cognit* parity bone brain breast sph
    acuity sick* ill illness family_history complication* chronic acute care_plan falls continence verweildauer entlass*
    presion pressao tension tas tad improved meno* hormon* celltype abo futime survtime stime diag* randomi* bmi_cat
    smear blasts hosp* prescrib* doctor_visits glyc* *emia *aemia *osis *oscopy *ectomy *therapy korperregion
    body_region mobility diet_texture""",
    "religion": """confirmed confirmation confirmacion ministry ministries small_group life_group home_group cell_group
    parish parroquia paroquia parafia diocese pastor priest minister officiant celebrant clergy deacon elder giving
    offering* membership* member_status member_since attend* service_attended profession_of_faith
    conversion converted ordained ordination sponsor* choir mass temple kosher halal sabbath belief* believe* heaven
    afterlife gemeinde trauung pate paten padrino madrina""",
    "politics": """party parties parti partido partito partij vote votes voted voting voto ballot candidate* support*
    lean* pid lr approv* favorab* favourab* thermometer therm president* government govt govern* parliament congress
    election* canvass* persua* turnout poster issue issues abortion abany immigra* gun guns marijuan* welfare redistrib*
    taxes climate europe eu left right conservative labour dem rep gop protest petition donat* wahl*""",
    "ethnicity": "white native pacific african mid_east middle_east* arab hawaiian indian mixed multiracial",
    "union-membership": """dues local local_number branch steward rep representative bargaining grievance* strike
    picket* ballot* subs subscription membership* member_since member_status cba cuota cotisation beitrag""",
    "criminal-record": """charge charges sentence* probation custody bail verdict plea court crime* violent priors
    disposal gravity caution* remand* sanction* licence_conditions statute bond order_length order_type order_start
    order_end breach* supervision release* recall tariff law_cat law_code legislation hearing disposition prosecut*
    risk_of_harm fine fines endorsement* disqualif*""",
    "salary": """gross net basic base tax paye ni nic fica deduction* allowance* pension overtime ot benefits ytd hra
    withh* brutto netto zulage* zuschlag* brut prime primes bruto neto liquido lordo lohnsteuer rate merit incentive
    equity shares package tips arrears_pay sacrifice student_loan""",
}
"""These belong to a kind's field and to others. Several in one table of people show what the table is about."""

ISSUES = """abortion immigra* gun guns government govt president* prime_minister tax taxes welfare marijuan* legali* eu
europe* climate marriage military nato monarchy independence police minimum_wage"""
"""Over `STANCES`, a header with one of these asks for a political opinion."""

STANCES = """agree disagree favor favour oppose* support approve disapprove legal illegal notlegal favorable unfavorable
pro against leave remain"""

CLINICAL_VALUES = """cardiolog* kardiolog* oncolog* onkolog* neurolog* psychiatr* orthop* dermatolog* urolog* gynecolog*
gynaecolog* obstetric* pediatric* paediatric* nephrolog* gastro* endocrin* pulmon* rheumat* radiolog* chirurgie
physiother* mri x_ray ultrasound *oscopy *plasty *otomy mammogra* root_canal extraction filling
composite crown denture* scale_and_polish"""
"""Departments and procedures. They tell of the health of patients, and not of that of staff."""

OFFICE_VALUES = """attended dna fta did_not_attend no_show cancelled canceled booked rebooked scheduled rescheduled
arrived completed pending open closed paid unpaid phone telephone video in_person face_to_face online email sms
letter active inactive archived waiting confirmed late new follow_up invoiced overdue draft signed sent"""
"""What became of a booking, and how it was held. These tell nothing of a patient's health."""

CASE_NOTES = """note notes comment* remark* reason* problem* issue* concern* finding* assess* observ* impression risk
score scale level type category advice action intervention* goal* progress"""
"""Beside a patient, these may head anything that a clinician writes."""

GRADINGS = """normal abnormal mild moderate severe low high raised positive negative present absent poor stable improv*
worse* left right"""
"""Values with these may grade a symptom or a test."""

NOT_MONEY = """hours hrs days period periods week weeks month months cycle method scale step level number no eligible
vat gst interest ratio debt fte score rating survey percent pct years heures stunden horas ore uren jours tage dias"""
"""`overtime_hours` and `pay_period` are not pay."""

ALSO_CLINICAL = """weight height wt ht waist hip temp temperature hr rr sys dia map ph po alt protein sugar stage grade
outcome severity arm admission* admit* los triage visit_type baseline follow_up followup fu screening scan ct echo lab
test_result cp mi dm tb inf delivery skin chest eye cyl diet exercise mobility absence_reason procedure* recur* died
dead alive surviv* surv death gewicht groesse grosse temperatur aufnahme* poids taille peso talla altura altezza
temperatura frecuencia lengte waga wzrost vikt response resp status event censor* cens cells nodes value result
reading"""
"""These are as common in sales or schools as in clinics, so they count only beside a better clue to health."""

EVERYDAY = """health healthy heart pain pulse medical lung tooth hb bun trig alp rx dx disabled sen dla black asian
minority tribe tribal race races descent eth orientation vote party liberal presidential union unions faith god
christian salvation creed sect arrest dbs fingerprint mutation home residence contact ph via account_number account_no
acct_no rg commission disable crime crimes clan heritage ssi nee pps cns ird usi warrant warrants cautions
attest legge dependencia dsa verdict"""
"""Those of `OF_PEOPLE` that most often mean something else, as in `account_health` and `black_friday`.

They count only as the whole header, and beside an age, a sex or a special category. Elsewhere they are `RELATED`.
"""

FILLERS = "is has had any your my r self general overall status type level flag yn ind rated reported"
"""These leave a header's meaning as it is."""
