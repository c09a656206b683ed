// Words that say who or what a passage is about, whatever its topic.

export const RELATIVES = `wife husband spouse partner boyfriend girlfriend fiancee? mom mum mother dad father parents son daughter kid child
  children baby brother sister sibling grand(?:ma|pa|mother|father|son|daughter|parent) aunt uncle cousin niece nephew family friend roommate
  neighbou?r colleague coworker teammate boss`;

export const SOFTWARE = `api sdk cli ui css html json ya?ml xml sql http https url dns tcp ssh aws gcp azure docker~ kubernetes k8s kubectl pod
  git github gitlab repo repository commit rebase merge branch pr ci npm pnpm yarn pip cargo gradle maven webpack node nodejs react angular vue
  django rails python java javascript typescript rust golang php ruby swift kotlin js linux ubuntu android ios postgres~ mysql sqlite redis mongo~
  database db schema table column query index cache server backend frontend endpoint microservice cluster container deploy~ staging prod
  compil~ build lint~ debug~ refactor~ bug error exception stack_trace log test code codebase coding function method variable class object array string
  parser regex script module package library framework plugin component config~ dependenc(?:y|ies) thread async callback handler runtime
  file folder director(?:y|ies) terminal shell bash command stdout grep sudo browser app software dataset algorithm token timeout latency
  programming developer interface field parameter argument syntax install~ version upgrade feature dashboard widget button
  tabs indent~ semicolon editor vim emacs ide vscode monorepo orm queue worker daemon socket proxy port localhost gateway webhook auth oauth login
  integer boolean enum struct pointer null undefined constructor iterator loop recursion mutex hash encod~ render~ layout div dom jquery
  bundl~ changelog readme docs documentation spec mock flag cron backup disk cpu gpu kernel process symlink recursively permissions
  spreadsheet csv pdf upload download rollback outage ticket jira slack hotfix benchmark implement~ boilerplate`;

/** Figures of speech in software that borrow a topic's word. */
export const IDIOMS = `health_?(?:check|endpoint|probe|status) (?:cluster|service|system|node|code|project)_health race_condition
  (?:tech|technical|design)_debt identity_(?:provider|server|column|function|token) (?:tagged|discriminated)_union union_(?:type|all|of)
  (?:dependency|sql|prompt)_injection (?:ip|mac|memory|e_?mail|server|network)_address address_(?:bar|space) borrow_checker kernel_panic
  (?:brew|flutter|npm|dory)_doctor (?:free_trial|trial_(?:period|account|and_error|version)) (?:cache|pod)_evict~ illegal_(?:argument|state|instruction)
  third_party (?:framework|platform|language)_agnostic god_(?:object|class) pain_(?:point|in_the) post_?mortem disaster_recovery stress_test
  load_balanc~ chroot_jail first_class_citizen`;

export const BUSINESS = `client customer vendor supplier stakeholder company firm startup team project proposal roadmap milestone deliverable
  deadline meeting agenda standup sprint launch release rollout revenue pricing invoice sales marketing quarter~ q[1-4] kpi okr strategy report
  presentation slides draft template workflow initiative programme? platform product users patients participants employees students staff
  research study survey analysis policy compliance audit contract onboarding workshop webinar conference department organi[sz]ation`;

export const LEISURE = `recipe cook~ bak(?:e|ing) dinner lunch breakfast restaurant pizza coffee groceries movie film tv novel book music song album
  band concert guitar piano hobby hobbies hik(?:e|ing) camping yoga gym workout marathon swim~ football soccer basketball tennis vacation holiday
  trip travel~ beach weekend birthday wedding gift dog cat puppy pet garden~ shopping clothes museum actor actress genre`;

/** After a topic's term, these make it the name of a thing that someone is building or selling. */
export const ARTEFACTS = `app application api data dataset database table column field model classifier module service component page form
  calculator tracker feature flag endpoint schema class type code test project product platform software system website site portal research
  study paper report survey detection prediction client customer team band range startup company`;
