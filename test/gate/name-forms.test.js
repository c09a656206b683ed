import t from 'tap';
import { COVERED_BY } from '../../src/ingest/upgrading.ts';
import { formsOf } from '../../src/text/name-forms.ts';
import { Hosted, withStore } from '../support/in-process.js';

const CASES = {
  'Project Heron': [
    'heron-api|the heron branch|heron|HERON_URL|heronClient|herondb|@acme/heron|Heron Gateway|herons',
    'the project is late|Project Falcon|heroin|a hero|the PH level',
  ],
  'Team Phoenix': ['phoenix-web|ask phoenix', 'the team agreed|Team Atlas'],
  'Project Spring': ['spring-api', 'a project'],
  'Priya Nair': [
    'ask priya|Nair|P. Nair|pnair@acme.example|priya.n@acme.example|@priyan|nairp|Nair, Priya|cc PN|P.N. agreed|Прия и Наир|priyanair92',
    'a questionnaire|Nairobi|pnpm|a pair',
  ],
  'priya nair': ['Priya said|NAIR', 'Nairobi'],
  'Ludwig van Beethoven': ['beethoven|lbeethoven|Ludwigs', 'the van is parked|Van Morrison'],
  'Will Page': [
    'ask Will|Page agreed|will@acme.example|wpage|w. page|page, will',
    'it will work|Will it work?|the next page',
  ],
  'Anna Page': ['A. Page|apage@x.example', 'add a page'],
  'Tom Han': ['than@acme.example|tom', 'more than that|tomorrow'],
  'Paul Rudd': ['P.R. agreed', 'open a PR'],
  'Li Wei': ['Li said|wei|liwei', 'an li element'],
  'Acme Holdings Ltd': ['acme-prod|acmecorp', 'Other Holdings Ltd'],
  'Иван Петров': [
    'Ивану Петрову|с Иваном|у петрова|Петровым|о Петрове|И. Петров|Ivan|ipetrov@x.example',
    'диван|петрушка|ива',
  ],
  'Ольга Чайковская': ['Ольге|с Ольгой|Чайковской|Чайковскую', 'чайка'],
  'Павел Белый': ['Павлу|Белого', 'павильон'],
  'Сергей Ким': ['Сергею|Сергеем|Киму', 'кимоно'],
  'Marek Kowalski': ['Kowalskiego|z Kowalskim|Markowi|Markiem', 'the market|mark it|marks'],
  'Jan Novák': ['Novákovi|s Novákem|Janovi|Janem', 'January'],
  'Mikko Virtanen': ['Virtasen|Virtaselle|Mikolle', 'virtual'],
  'Γιώργος Παπαδόπουλος': ['του Γιώργου|τον Παπαδόπουλο', 'παπάς'],
  'محمد حسن': ['لمحمد|وحسن', 'محمود'],
  김민수: ['민수가 왔다', '김민지'],
  山田太郎: ['山田さん', '山の上'],
  'Jürgen Müller': ['mueller|jmueller|jmuller', 'mullet'],
  'the merger with Initech': ['initech', 'the merger of two lists|with the'],
};

for (const [name, [found, spared]] of Object.entries(CASES)) {
  t.test(`a rule on ${name}`, async (t) => {
    const forms = formsOf(name, true);
    const covers = (text) => forms.some(({ isIn }) => isIn(text));
    t.same(
      found.split('|').filter((text) => !covers(text)),
      [],
      'covers what people type',
    );
    t.same(spared.split('|').filter(covers), [], 'and leaves other words');
  });
}

t.test('a stored rule gets the wider cover before anything is said, and shows it', async (t) => {
  const dory = await Hosted.onboarded(t);
  await dory.import(['We deploy heron-api on Fridays.', 'The project uses Postgres.']);
  await dory.idle();
  await dory.ask('rule add --name "Project Heron"');
  await dory.stop();
  withStore(dory, (store) => {
    store.sql('DELETE FROM rule_matches').run();
    store.setSetting(COVERED_BY, 1);
  });
  await dory.start();
  t.same(await dory.listed(), ['The project uses Postgres.']);
  t.match((await dory.ask('rule list')).rules, [{ forms: null, atoms: null }], 'an agent sees neither');
  t.match((await dory.person('rule list --reveal')).rules, [{ forms: ['Project Heron', 'Heron'], atoms: 1 }]);
});
