import type { Topic } from '../../contract/labels.ts';

// The embedding model reads English only, so in other languages the floor rests on these lists. Many of them drop
// the pronoun, so a term decides alone. None may be an English word.

/** German, Spanish, French, Italian, Portuguese, Dutch, Polish, Swedish and Russian, in that order. */
export const EUROPEAN: Record<Topic, string> = {
  health: `
    [a-z]{0,10}krebs [a-z]{0,10}krankheit~ krank krankenhaus krankgeschrieben erkrank~ [a-z]{0,10}schmerzen schwanger~ fehlgeburt depressionen depressiv
    angststörung panikattacke~ medikament~ tabletten [a-z]{0,8}therapie therapeutin? (?:haus|frauen|zahn)?arzt ärztin bluthochdruck herzinfarkt schlaganfall
    behinderung alkoholiker~ operiert migräne demenz
    enfermedad~ enferm[oa] embaraz~ aborto ansiedad depresión deprimid[oa] medicament[oi] medicación pastillas terapia psiquiatra psicólog[oa] quimio~ cirugía
    me_duele dolor_de asma diabétic[oa] discapacidad adicción alcohólic[oa] infarto insulina mi_médic[oa] tengo_(?:un_)?cáncer diagnosticar(?:on|am) antidepres[is]~
    maladie malade enceinte grossesse fausse_couche anxiété dépressi(?:f|ve) (?:une|en|de|ma|la)_dépression médicament psychiatre psychologue médecin hôpital chimio~ diabète
    diabétique asthme douleur handicapée? alcoolique (?:un|du|son|mon)_cancer sclérose
    malattia malat[oa] incinta gravidanza ansia depressione farmac[oi] ospedale cancro tumore chemioterapia attacchi_di_panico
    doença doente grávida gravidez ansiedade depressão remédio cirurgia (?:com|tem|tenho)_câncer pressão_alta
    ziekte ziek ziekenhuis zwanger kanker depressie~ medicijn~ huisarts
    chorob~ choruję ciąży depresj~ cukrzyc~ nowotw~ szpital~ lekarz~
    sjukdom sjukskriven gravid ångest läkare
    болезн~ болею болит беремен~ депресси~ диабет~ онколог~ лекарств~ таблетк~ больниц~ врач~ психотерап~ инвалид~ рак алкоголи~`,
  money: `
    (?<!technische_|technischen_)schulden verschuldet (?:mein|meinem|sein|ihr)_(?:gehalt|einkommen|lohn) ich_verdiene privatinsolvenz bürgergeld arbeitslos~ pleite schufa ersparnisse hypothek dispo
    deuda(?!s?_técnica) endeudad[oa] sueldo mi_salario hipoteca préstamo ahorros bancarrota en_(?:el_)?paro desemplead[oa] fin_de_mes gano_\\d+
    dette(?!s?_technique) (?:sur)?endettée? salaire à_découvert chômage je_gagne mes_économies
    debiti stipendio mutuo disoccupat[oa] risparmi guadagno
    dívida(?!s?_técnica) endividad[oa] meu_salário empréstimo desempregad[oa] bolsa_família
    salaris uitkering hypotheek werkloos długi zarabiam kredyt~ komornik~ skulder min_lön
    долги долгах зарплат~ ипотек~ кредит банкрот~ безработ~ зарабатываю`,
  legal: `
    verhaftet festgenommen verurteilt vorbestraft vorstrafe~ bewährung gefängnis sorgerecht verklagt angeklagt vor_gericht räumungsklage gerichtstermin mein~_anw[aä]lt~
    arrestad[oa] arrestaron detuvieron cárcel prisión juicio custodia desahuci~ antecedentes_penales libertad_condicional mi_abogad[oa] condenad[oa] demandaron
    garde_à_vue condamnée? casier_judiciaire en_prison (?:mon|ma)_avocate? au_tribunal porté_plainte garde_(?:des|de_mes)_enfants
    arrestat[oa] carcere condannat[oa] sfratto mio_avvocato denunciat[oa] affidamento
    (?:fui|foi|está)_pres[oa] prisão cadeia_por despejo meu_advogado sendo_processad[oa]
    gearresteerd gevangenis rechtszaak strafblad veroordeeld aresztowan~ więzieni~ eksmisj~ fängelse
    арестова~ тюрьм~ судимост~ осужден~ адвокат~ в_суд выселя~`,
  intimacy: `
    scheidung geschieden (?:uns|mich|sich)_(?:scheiden|getrennt) schwul lesbisch [a-z]{2,5}sexuell~ fremdgegangen betrogen affäre vergewaltig~ missbraucht schluss_gemacht schlägt_mich
    divorci~ lesbiana soy_(?:gay|bisexual|trans) infiel infidelidad mi_ex maltrat~ me_pega rompí_con transgénero violada nos_separamos
    divorcée? (?:je|on|nous|mon|de)_divorc~ homosexuel~ lesbienne bisexuel~ transgenre m'a_(?:trompée?|quittée?) me_trompe_avec violences_conjugales mon_ex rompu_avec
    divorzi~ omosessuale lesbica bisessuale tradit[oa] tradisce siamo_lasciati
    lésbica sou_(?:gay|bissexual|trans) me_traiu me_bate estupr~ terminei_com
    scheiding vreemdgegaan rozw[oó]d~ gejem zdradz~ skilsmässa
    развод~ развел~ развож~ гей лесбиян~ изменя?[еи][тл]а?_мне расстал~ изнасил~`,
  beliefs: `
    katholi~ evangelisch muslimin? jüdisch gläubig kirche moschee gottesdienst gewerkschaft~ ich_bete (?:wähle|gewählt)_(?:die_)?(?:spd|cdu|afd|fdp|grünen?|linke)
    católic[oa] cristian[oa] musulm[aá]n[ae]? judí[oa] ate[oa] iglesia mezquita a_misa sindica[tl]o? (?:voto|voté)_(?:a|al|por) de_(?:izquierdas|derechas) creo_en_dios
    catholique chrétien~ juif juive athée église mosquée la_messe syndiquée? syndicat je_vote voté_pour crois_en_dieu
    cattolic[oa] musulmano ebre[oa] chiesa sindacato ho_votato
    evangélic[oa] muçulman[oa] ateu igreja votei
    moslim kerk gelovig vakbond katoli[kc]~ kościoł~ ateist~ głosuję kyrkan
    православ~ мусульман~ атеист~ церк(?:овь|ви) мечет~ верующ~ профсоюз~ голосова[л]~`,
  identity: `
    aufenthalts~ asyl(?:antrag|bewerber)? abschiebung flüchtling~ einbürgerung migrationshintergrund (?:pass|ausweis|sozialversicherungs)nummer steuer_id meine_adresse wohne_in_der
    (?:sin|tengo)_papeles indocumentad[oa] asilo refugiad[oa] inmigrante deportad[oa] permiso_de_(?:residencia|trabajo) mi_(?:dni|nie|pasaporte|visado|curp|dirección_es) vivo_en_(?:la_)?(?:calle|avenida)
    (?:titre|carte)_de_séjour sans_papiers d'asile réfugiée? immigrée? sécurité_sociale mon_(?:passeport|adresse_est) j'habite_(?:au_)?\\d+ suis_d'origine
    permesso_di_soggiorno codice_fiscale rifugiat[oa] immigrat[oa] abito_in_via
    meu_(?:cpf|passaporte|visto|endereço_é) imigrante moro_na_(?:rua|avenida)
    verblijfsvergunning asiel~ mijn_(?:bsn|adres) pesel kart[aęy]_pobytu uppehållstillstånd personnummer
    вид_на_жительство бежен~ убежищ~ депорт~ мой_паспорт снилс живу_на_улице`,
};

/** Chinese, Japanese and Korean, in that order. These match inside a run of characters. */
export const EAST_ASIAN: Record<Topic, string> = {
  health: `癌 糖尿病 抑郁 憂鬱症 焦虑症 怀孕 懷孕 流产 高血压 心脏病 哮喘 艾滋 失眠 手术 手術 住院 化疗 吃药 服药 确诊 生病 看医生 残疾 戒酒
    うつ病 鬱病 乳がん 肺がん 胃がん がんと 妊娠 流産 入院 通院 持病 病気 喘息 高血圧 不眠 薬を飲 精神科 心療内科 パニック障害 発達障害 依存症
    우울증 당뇨 임신 수술 입원 공황 불면증 고혈압 정신과 약을_먹 암_진단 항암 [위폐간]암 유방암 병원에`,
  money: `工资 薪水 月薪 年薪 欠了 欠债 负债 房贷 存款 破产 低保 还不起 网贷 借金 年収 給料 月給 貯金 住宅ローン 破産 生活保護 빚 연봉 월급 대출 파산 신용_?점수 기초생활`,
  legal: `被捕 逮捕 坐牢 监狱 拘留 被起诉 官司 缓刑 假释 抚养权 案底 酒驾 刑務所 前科 執行猶予 親権 訴えられ 裁判所 裁判で 체포 감옥 교도소 전과 소송 양육권 집행유예 고소 음주운전`,
  intimacy: `离婚 離婚 分手 出轨 外遇 同性恋 同性戀 双性恋 跨性别 家暴 性侵 前男友 前女友 出柜 不倫 浮気 ゲイ(?![ンツト]) レズビアン トランスジェンダー 元カ[レノ] と別れ 虐待 이혼 헤어졌 동성애 게이(?![트지밍머]) 레즈비언 트랜스젠더 바람을_?피 가정폭력 성폭`,
  beliefs: `基督徒 天主教 穆斯林 佛教徒 信佛 无神论 教堂 教会 清真寺 党员 工会 祷告 クリスチャン キリスト教 仏教徒 イスラム 無宗教 創価 労働組合 党に投票 党を支持 기독교 천주교 불교 교회 성당 무신론 노조 노동조합`,
  identity: `身份证号 护照号 签证 簽證 绿卡 难民 非法移民 我家地址 家庭住址 维吾尔族 在留資格 在留カード ビザ 永住権 難民 マイナンバー パスポート番号 自宅の住所 私の住所 주민등록번호 여권_?번호 비자[가를는] 영주권 난민 불법_?체류 집_?주소`,
};
