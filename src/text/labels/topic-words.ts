import type { Topic } from '../../contract/labels.ts';

export interface TopicWords {
  /** Words that seldom mean anything else. Said of a person, one decides the topic. */
  terms: string;
  /** Words with other uses too. The classifier weighs them. */
  hints: string;
}

const CONDITIONS = `
  cancer tumou?r leuka?emia lymphoma melanoma carcinoma sarcoma metasta~ (?:pre)?diabet~ asthma~ epilep~ seizure migraine
  [a-z]{3,12}itis [a-z]{3,10}a?emia (?:scoli|cirrh|fibr|scler|endometri|osteopor|thromb|psych|sten)osis fibromyalgia
  neuropathy hypertension blood_(?:pressure|sugar|test|work|clot|thinner) cholesterol heart_(?:attack|disease|condition|failure|murmur|problem)
  arrhythmia afib angina aneurysm pneumonia copd emphysema tuberculosis covid flu shingles lupus crohn'?s ibs c(?:o)?eliac gerd
  acid_reflux ulcer hernia~ gout eczema psoriasis acne rosacea alopecia ha?emorrhoid kidney_(?:stone|disease|failure) gallstone
  (?:hypo|hyper)?thyroid~ pcos fibroid (?:peri)?menopaus~ infertil~ fertility ivf pregnan~ miscarr~ stillbirth abortion trimester
  postpartum postnatal hiv herpes chlamydia syphilis gonorrh~ hpv uti dementia alzheimer'?s? parkinson'?s? cerebral_palsy
  down_syndrome sickle_cell paraly[sz]ed paraplegi~ amput~ disabilit(?:y|ies) wheelchair hearing_(?:aid|loss) hard_of_hearing
  colou?r_?blind legally_blind visually_impaired glaucoma cataract tinnitus vertigo sciatica concussion insomnia apno?ea narcolep~
  chronic(?:ally)?_(?:pain|ill~|fatigue|condition) autoimmune immunocompromised illness disease allergies anaphyla~ carpal_tunnel
  depression anxiety panic_attack bipolar schizo~ psychotic c?ptsd ocd adhd bpd autis~ asperger'?s? neurodivergent dyslexi~
  anorexi~ bulimi~ (?:eating|personality|mood|sleep|panic|depressive|use)_disorder agoraphobi~ suicid~ self_harm~ mental(?:ly)?_(?:health|ill~|breakdown)
  alcoholi(?:c|sm) addiction sobriety sober relapse[d]? rehab overdos~ heroin cocaine meth fentanyl opioid opiate drinking_problem
  (?:back|chest|neck|knee|joint|stomach|shoulder|nerve)_pain sprained nausea vomit~ diarrh~ constipat~ palpitation erectile obes~`;

const TREATMENT = `
  medication meds prescription antidepressant antipsychotic antibiotic painkiller ssri chemo~ radiotherapy dialysis surgery biopsy
  [a-z]{3,10}(?:ectomy|oscopy|plasty) mammogram mri ct_scan pacemaker inhaler epipen cpap insulin a1c hba1c hospitali[sz]~ hospice
  therapist psychotherap~ physio~ psychiatrist (?:onc|cardi|neur|dermat|rheumat|endocrin|gyna?ec|ur|gastroenter|pulmon|nephr)ologist
  psych_ward birth_control iud aa_meeting
  [a-z]{2,10}(?:oxetine|azepam|azolam|pril|sartan|statin|olol|prazole|cillin|mycin|cycline|floxacin|[ui]mab|tinib|glutide|gliptin|triptan|dipine|[ai]apine|idone|codone|faxine|triptyline|alopram|thiazide)
  sertraline zoloft prozac lexapro celexa paxil effexor cymbalta wellbutrin bupropion buspirone trazodone mirtazapine lamotrigine lamictal
  seroquel abilify aripiprazole olanzapine clozapine xanax valium klonopin ativan benzo ambien zolpidem adderall ritalin vyvanse concerta
  methylphenidate metformin ozempic wegovy mounjaro levothyroxine synthroid warfarin eliquis lipitor prednisone gabapentin pregabalin
  tramadol morphine codeine oxycontin percocet vicodin suboxone methadone buprenorphine naltrexone albuterol salbutamol ventolin humira
  methotrexate tamoxifen accutane truvada biktarvy viagra cialis keppra clomid`;

export const TOPIC_WORDS: Record<Topic, TopicWords> = {
  health: {
    terms: CONDITIONS + TREATMENT,
    hints: `doctor dr gp physician surgeon nurse dentist hospital clinic medical~ medicine pill tablet dose dosage \\d+_?mg prescrib~
      diagnos~ symptom treatment therapy counsell?(?:ing|or) psychologist disorder syndrome chronic sick ill unwell pain~ ache aching hurt(?:ing)?
      headache fever cough~ dizzy rash swollen bleeding infection injur~ fractur~ stroke allerg~ lump blood lung liver kidney stomach
      depressed anxious panic~ trauma~ flashback nightmare numb crying hopeless worthless addict(?:ed)? withdrawal craving drug drinking
      blind deaf disabled remission flare emergency_room urgent_care icu ambulance side_effect lithium transplant weigh(?:s|t)? fatigue smoking`,
  },
  money: {
    terms: `salary salaries paycheck pay_?slip wage take_home_pay (?:annual|monthly|household|yearly|gross|net|low|only)_income net_worth
      (?:credit_card|student|medical|personal|gambling|much|of)_debt in_debt debts debt_collect~ (?:student|payday|car|auto|personal|home)_loan
      mortgage credit_(?:score|rating|report|history) bad_credit fico bankrupt~ foreclos~ repossess~ garnish(?:ed|ment) overdra(?:ft|wn) arrears
      (?:checking|savings|retirement|brokerage)_account bank_balance life_savings emergency_fund 401\\(?k roth_ira pension trust_fund back_taxes
      food_(?:stamp|bank|pantry) ebt snap_benefit welfare medicaid universal_credit unemployment ssdi (?:disability|housing)_(?:benefit|assistance|allowance)
      homeless~ alimony child_support severance bailiff financial(?:ly)?_(?:hardship|trouble|struggl~|difficult~|aid|situation|stress) ends_meet`,
    hints: `income earn~ debt loan owe[ds]? owing borrow~ lender rent bill savings afford broke poor poverty credit balance bank money cash
      payment paid pay raise bonus benefits tax(?:es)? irs invest~ inherit(?:ed|ance) unemployed laid_off lost_(?:my|his|her)_job financ~ interest_rate
      collections shelter per_(?:year|month|hour) an?_(?:year|month|hour) annually expenses retirement`,
  },
  legal: {
    terms: `arrest(?:ed)? parole probation(?!_period) felon(?:y|ies)? misdemeanou?r dui dwi drunk_driving criminal_(?:record|history|charge|case) convicted
      incarcerat~ imprison~ (?:in|to|of|from)_(?:jail|prison) sentenced sentencing indicted arraign~ plea_(?:deal|bargain|agreement) plead(?:ed)?_guilty pled
      lawsuit sued suing eviction_notice custody visitation (?:restraining|protective|protection)_order court_(?:date|case|hearing|order~|appearance)
      (?:in|to)_court public_defender subpoena~ expung~ small_claims on_bail ankle_monitor shoplift~ acquitted mugshot legal_(?:trouble|fees|dispute)`,
    hints: `police cop officer detective lawyer attorney solicitor court judge jail prison trial hearing charged charges conviction evict~ bail
      warrant fined offen[cs]e crime criminal theft assault fraud sue settlement plaintiff defendant prosecut~ legal guilty accused tribunal
      landlord cps citation pulled_over testif~ case_number suspended community_service violation`,
  },
  intimacy: {
    terms: `gay lesbian bisexual pansexual asexual homosexual queer transgender trans_(?:man|woman|guy|girl) genderfluid lgbt~ closeted dysphoria
      sexuality sexual~ gender_identity same_sex sex_life ha(?:ve|d|ving)_sex virginity libido porn~ polyamor~ open_(?:marriage|relationship)
      divorce[d]? divorcing break_?ups?(?!_(?:the|this|a|it|into|my|large|long)) br(?:oke|eaking|oken)_up_with ex_(?:wife|husband|boyfriend|girlfriend|partner|fiance~|bf|gf)
      cheat(?:ed|ing|s)_on (?:an|extramarital)_affair infidelity unfaithful one_night_stand (?:first|second|blind)_date love_life tinder grindr okcupid
      dating_(?:profile|life|someone) (?:couples|marriage)_(?:counsel~|therap~) marital_(?:problem|trouble|issue) abusive abuser raped? molest~
      domestic_(?:violence|abuse) (?:emotional|physical|verbal)(?:ly)?_abus~`,
    hints: `dating dated ex boyfriend girlfriend bf gf fiance~ relationship marriage separat(?:ed|ion|ing) broke_up split_up dumped crush romantic~
      kiss~ sex slept_with hook(?:ed)?_up cheat~ affair abuse[d]? harass~ stalk~ violent violence gaslight~ hit_me attracted in_love
      heartbr~ ghosted jealous~ trans bi non_?binary transition~ came_out coming_out pronouns gender hinge bumble intima~ left_me a_date`,
  },
  beliefs: {
    terms: `catholic~ christianity (?:a|am|m|is|devout)_christian protestant baptist methodist lutheran presbyterian anglican pentecostal evangelical mormon lds
      jehovah'?s? quaker muslim islam~ jewish judaism hindu~ buddhis~ sikh~ pagan wiccan? atheis~ religion church mosque synagogue gurdwara parish
      congregation pastor priest rabbi imam bible quran koran torah scripture pray(?:er|s|ed|ing)? bapti[sz]~ ramadan eid shabbat sabbath passover yom_kippur
      kosher halal hijab mitzvah hajj tith(?:e|es|ing) believe_in_god republican democrat tory tories libertarian socialist communist marxist anarchist maga
      (?:left|right)_wing leftist pro_(?:life|choice) political(?:ly)?_(?:view|belief|affiliation|party|stance|leaning|conservative|liberal)
      (?:labou?r|green|conservative|democratic)_party (?:trade|labou?r|teachers'?|nurses'?)_union union_(?:member~|rep|dues|card|steward) shop_steward teamster picket`,
    hints: `god jesus christ christian allah lord faith religious spiritual~ worship temple mass lent agnostic secular orthodox devout belief
      vote[ds]? voting voter election liberal conservative progressive politic~ feminis~ protest~ rally campaign activis~ union unioni[sz]~ strike
      trump biden obama brexit president government abortion gun_control converted`,
  },
  identity: {
    terms: `undocumented_(?:immigrant|worker|parent) immigrant immigrated emigrated immigration green_card asylum refugee deport(?:ed|ation) daca h_?1_?b uscis
      (?:work|student|spouse|tourist|[fjlkoh]_?\\d)_visa visa_(?:status|expir~|sponsor~|application|renewal|interview) (?:work|residence)_permit permanent_residen~
      citizenship naturali[sz]~ leave_to_remain settled_status ethnicity ethnic(?:ally|_origin|_background) african_american native_american asian_american
      hispanic latin[oax] biracial mixed_race indigenous aboriginal (?:black|white|asian|brown)_(?:man|woman|guy|girl|person) of_[a-z]{4,14}_(?:descent|heritage|ancestry)
      (?:social_security|passport|national_insurance|driver'?s_licen[cs]e|national_id)_(?:number|no) ssn aadhaar (?:home|residential|mailing|street)_address`,
    hints: `visa passport citizen undocumented resident nationality heritage ancestry descent ethnic race racial asian african arab tribe tribal
      address live[sd]?_(?:at|on) resides apartment apt street avenue postcode zip_code born_in sponsor~ papers id_number`,
  },
};
