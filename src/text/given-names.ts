import { fold } from './word-list.ts';

/** Common given names from many languages, as a model recalls them. Those that are better known as software are left out. */
const GIVEN_NAMES = new Set(
  `aaron abdul abigail adam aditi aditya adrian agnieszka ahmad ahmed aidan aiko aisha akira alan albert alberto alejandro
  aleksandr alessandro alex alexander alexandra alexei alice alicia alina alison amanda amara amelia amir amit amy ana anand
  ananya anders andre andrea andreas andrei andres andrew andy angela anika anil anita anja ann anna anne annie anthony anton
  antonio arjun arne arthur arun asha ashley astrid aya ayse barbara bea beatriz ben benjamin beth bianca bill bjorn bob boris
  brad brandon brenda brian bruno caleb camila camille carl carla carlos carmen carol carolina caroline catherine cecilia
  charles charlie charlotte chen chiara chidi chloe chris christian christina christine christopher claire clara claudia colin
  connor craig cristina dan dana daniel daniela danny dario dave david deborah deepa deepak deniz dennis derek diana diego dina
  divya dmitri dmitry dominic donna doug dylan ed eduardo edward elena eli elias elif elisa elizabeth ella ellen emeka emil
  emily emma emre enrique eric erik erin esther ethan eva evan eve fabio farah fatima federico felipe felix fernanda fernando
  filip finn fiona florian frances francesca francesco francisco frank fred freya gabriel gabriela gary gaurav george gina
  giovanni giulia giuseppe gordon grace graham greg greta guillermo gustavo hamid hana hanna hannah hans harry haruka haruto
  hassan heather hector heidi helen helena henrik henry hiro hiroshi holly hussein ian ibrahim igor ilya imran ines ingrid
  irene irina isaac isabel isabella ivan jack jackie jacob jake jakub jamal james jamie jan jana jane janet jason javier jay
  jean jeff jen jenna jennifer jenny jens jeremy jess jesse jessica jill jim jin joan joanna joao joe joel johan johanna john
  jon jonas jonathan jordan jorge jose joseph josh joshua juan judith julian julie jun justin kai kamal kara karen karim karin
  karl karthik kasia katarzyna kate katherine kathy katie katya kavya keith kelly ken kenji kevin khalid kim kiran klaus kofi
  kristin kwame kyle lara larry lars laura lauren layla lea leah lee lei leila lena leo leon leonardo li liam lily lin lina
  linda ling lisa liz lorenzo louis louise luca lucas lucia lucy luis luisa lukas luke magda magnus mahmoud maja malik manuel
  mara marc marcel marco marcos marcus marek margaret maria mariam marie marina mario marius mark marko marta martha martin
  mary mateo mateusz matt matteo matthew matthias max maya meera megan mehmet mei melanie melissa mia michael michal michelle
  miguel mika mike mikhail mila min ming mira miriam mohamed mohammed molly monica monika morgan muhammad mustafa nadia nancy
  naomi natalia natalie natasha nathan neha neil ngozi nicholas nick nico nicolas nicole nikhil nikita nikolai nils nina nisha
  noah noor nora oleg olga oliver olivia omar oscar owen pablo pamela paolo pat patricia patrick paul paula paulo pavel pedro
  pete peter petra phil philip philipp pierre piotr pooja pradeep priya rachel radu rafael rahul raj rajesh ramesh rania raul
  ravi ray rebecca renata reza ricardo richard rick rita rob robert roberto robin rodrigo roger rohan rohit roman ron rosa ross
  roy ruben ruth ryan sabine sakura sally sam samantha samir samira samuel sandeep sandra sanjay santiago sara sarah sasha
  satoshi scott sean sebastian selin sergei sergey sergio shannon sharon shreya silvia simon simone sina sneha sofia sonia sophia
  sophie soren stefan stella stephanie stephen steve steven stuart sue sunil suresh susan suzanne sven takashi tamara tanya
  tara tariq ted teresa tess tessa theo thomas tiago tim timo tina tobias toby todd tom tomas tomasz tony tracy tunde tyler
  valentina vanessa vera veronica victor victoria vijay vikram viktor vincent vivek vlad vladimir walter wei wendy will
  william xavier xin yan yara yasmin ying yuki yulia yuri yusuf zach zainab zara zeynep zoe`.split(/\s+/),
);

export function isGivenName(word: string): boolean {
  return GIVEN_NAMES.has(fold(word));
}
