import t from 'tap';
import { nameMatcher } from '../../src/text/name-matching.ts';

const CASES = [
  {
    name: 'Ann',
    found: [
      'ann called',
      'ANN',
      "Ann's desk",
      'Ann’s',
      'Annʼs',
      'Anns desk',
      '@ann',
      'ann@example.com',
      'notes/ann.md',
      'AnnSmith',
      'ann_smith',
      'ann2',
      'Ａｎｎ',
      'A\u200bnn',
      '𝐀𝐧𝐧',
      'Änn',
      'A n n',
      '和Ann见面',
      'A.N.N.',
    ],
    spared: ['annual', 'Anna', 'Joanne', 'planning', 'cannot', 'an n-gram', 'ANNUAL', 'McCann'],
  },
  {
    name: 'José García',
    found: [
      'jose garcia',
      'JOSÉ GARCÍA',
      'Jose\u0301  Garci\u0301a',
      'jose-garcia',
      'JoseGarcia',
      'josegarcia',
      'José\nGarcía’s',
      'jose\u00a0garcia',
    ],
    spared: ['José', 'Joseph Garcia', 'jose garciaparra'],
  },
  { name: 'Müller', found: ['muller', 'MUELLER', 'Müllers Auto'], spared: ['mullet'] },
  { name: 'Strauß', found: ['STRAUSS', 'strauß'], spared: ['strau'] },
  { name: "O'Brien", found: ['OBrien', 'o’brien', 'O Brien'], spared: ['Brien'] },
  { name: 'Bluebird', found: ['Blue Bird', 'blue-bird', 'bluebirds'], spared: ['blue birdie'] },
  { name: 'Łukasz Søren', found: ['lukasz soren'], spared: ['lukas soren'] },
  { name: 'Işık', found: ['ISIK', 'İŞIK'], spared: ['risik'] },
  { name: 'Isa', found: ['Isa is here'], spared: ['it is a test', 'visa'] },
  { name: 'Doe', found: ['Mr Doe'], spared: ['it does work'] },
  { name: 'Наталья', found: ['НАТАЛЬЯ пришла'], spared: ['Наташа'] },
  { name: 'Οδυσσέας', found: ['ΟΔΥΣΣΕΑΣ'], spared: ['Οδύσσεια'] },
  { name: '王伟', found: ['我和王伟见面', '王 伟'], spared: ['王先生很伟大'] },
  { name: '김민수', found: ['김민수가 왔다', '김민수'.normalize('NFD')], spared: ['김민지'] },
  { name: 'タナカ', found: ['ﾀﾅｶさん'], spared: ['タナ'] },
  { name: 'a.*(b', found: ['a b'], spared: ['axb'] },
];

for (const { name, found, spared } of CASES) {
  t.test(`the name ${name}`, async (t) => {
    const matches = nameMatcher(name);
    t.same(
      found.filter((text) => !matches(text)),
      [],
      'is found in all its forms',
    );
    t.same(spared.filter(matches), [], 'and silences no other word');
  });
}
