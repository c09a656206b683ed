// The words of a name that do not point to its bearer by themselves. All are in lower case and without accents.

const setOf = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** Titles, particles and words for a kind of thing. One of these alone never stands for a name. */
export const GENERIC: ReadonlySet<string> = setOf(`
  project projekt projet proyecto progetto projeto operation program programme initiative codename team squad group
  department dept division unit committee board office company co corp corporation inc incorporated ltd limited llc llp
  plc gmbh ag sa sarl srl bv oy ab pty holding holdings partners associates ventures capital industries international
  global systems solutions services technologies technology tech software labs lab studio studios consulting bank
  foundation institute university college school hospital clinic center centre club hotel street road avenue account
  client customer deal contract plan phase version release product app api service platform server system repo com org
  net io www mr mrs ms miss mx dr doctor prof professor sir dame lord lady herr frau madame monsieur senor senora aunt
  uncle jr sr ii iii iv phd md esq st saint van von der den de del della di da das do dos du la le les los el al bin ben
  ibn bint abu ter ten zu und et проект команда группа компания отдел ооо оао зао ао ип господин госпожа доктор банк
  фон ван де プロジェクト チーム 株式会社 项目 公司 团队 有限公司 프로젝트 주식회사`);

/** Frequent words that are also found in names. Beside a rarer word, one of these counts only where it reads as a name. */
export const EVERYDAY: ReadonlySet<string> = setOf(`
  mark bill may june april march august grant page long young short little small big great good best new old next first
  last high low north south east west red green blue black white brown gray grey gold silver light dark day night week
  year time spring summer fall winter case price cook park hall hill wood field king rich hope chase drew pat rob sue
  max min art guy ray cash bond block branch key lock read reading ward power love more strong sharp swift close early
  free fast home house water fire air sky star stone rock river ice open closed go run make set get put use work build
  test tests code data file files user users name list view model state type value error fix bug issue task job note
  notes change update review report search store stack cloud web site link line table base main master core source
  check start stop end call mail email chat log sync migration rewrite launch design security health care money salary
  pay payment payments billing sales meeting offer budget merger one two three zero man way back point chain than then
  plan span scan slow sand spin stop shell small stack state train trust clock class cover smart string`);

/** What is joined to a name, without a break, in an identifier, a host or a handle. */
export const AFFIXES: ReadonlySet<string> = setOf(`
  api app apps db ui ux web www cli sdk svc srv server service client core lib js ts py go rs dev prod staging stage test
  tests ci ctl bot hq io ai ops admin team project proj repo docs data config backend frontend corp inc labs my the get
  use new old mr ms dr`);

/** Pairs and triples of capitals that are seldom anyone's initials. */
export const ACRONYMS: ReadonlySet<string> = setOf(`
  ai am ar bg ca cd ci cl cs db dm dr dx ec eg es eu fk fs gb gc gh go hr id io ip it js kb md mb ml mr ms ok os pc pg pk
  pm pr py qa rc sh ts tv ui uk us ux vm vs ws api app aws cdn cli cpu css csv dns dom env gcp gpu ide jwt llm mcp npm
  orm pdf ram sdk sql ssh ssl svg tcp tls url utc xml`);
