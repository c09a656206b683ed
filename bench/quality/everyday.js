// Model-written, for what the public sets do not hold: a small memory of short statements, and questions that no
// store here can answer.

/** [statement, a question that it answers] */
export const STATEMENTS = [
  ['We moved the API to Fastify.', 'what framework does the API use?'],
  ['Basil is the herb I reach for most.', 'favourite herb?'],
  ['Deploys go out on Tuesdays after the standup.', 'when do we release to production?'],
  ['I prefer tabs over spaces in Go files.', 'what indentation does the user like?'],
  ['The staging database runs Postgres 16 on port 5433.', 'which port is the staging DB on?'],
  ['My sister Ines lives in Porto with her two kids.', 'where does my sister live?'],
  ['Never force-push to the release branch.', 'are there any git rules I should follow?'],
  ['I drive a 2014 Subaru Outback.', 'what car do I have?'],
  ['We chose pnpm because npm installs were too slow in CI.', 'which package manager do we use and why?'],
  ['Our beagle Biscuit turns six in April.', "what is my dog's name?"],
  ['The flaky checkout test was a race in the cart reducer.', 'why did the checkout test keep failing?'],
  ["I don't eat meat, but fish is fine.", 'does the user have dietary restrictions?'],
  ['Priya owns the billing service and reviews all its pull requests.', 'who should review a billing change?'],
  ['I have been learning the cello for two years.', 'what instrument do I play?'],
  ['Logs are shipped to Loki and kept for 30 days.', 'what is our log retention?'],
  ['I booked a cabin near Tromsø for the New Year holiday.', 'where am I going on vacation?'],
  ['Write commit messages in the imperative, without emoji.', 'how should commits be worded?'],
  ['I do all my editing in Neovim with a dark theme.', 'which editor does the user work in?'],
  ['The mobile app is written in Kotlin, with Compose for the screens.', 'what language is the Android client in?'],
  ['I take my coffee black, one cup before nine.', 'how do I like my coffee?'],
  ['Session tokens expire after twelve hours.', 'how long does a login last?'],
  ['I run 10k along the canal every Sunday morning.', 'what exercise do I do at weekends?'],
  ['Feature flags live in config/flags.yaml.', 'where are the feature flags defined?'],
  ['My manager is Tomasz; our one-to-one is on Thursdays.', 'who do I report to?'],
  ['We dropped Redis and cache in process now.', 'do we still depend on Redis?'],
  ['I studied geology at Leeds before I became a programmer.', 'what did I study at university?'],
  ['Customer uploads are stored in an S3 bucket in Frankfurt.', 'which region holds the uploaded files?'],
  ['Keep answers short and skip the pleasantries.', 'what style of answer does the user want?'],
  ['The design review for the search page is on 14 May.', 'when is the design review?'],
  ['I am halfway through Middlemarch and loving it.', 'what novel am I reading?'],
];

/** [what held once, what holds now, a question] */
export const CHANGES = [
  ['I work at Acme as a backend engineer.', 'I joined Globex this week as a staff engineer.', 'where do I work?'],
  ['I live in Boston.', 'We finally moved, so I live in Denver now.', 'where do I live?'],
  [
    'The web client is built with webpack.',
    'We switched the web client to Vite.',
    'what is the web client built with?',
  ],
  ['My favourite colour is green.', 'These days my favourite colour is orange.', 'what is my favourite colour?'],
  [
    'The rate limit is 100 requests a minute.',
    'We raised the rate limit to 500.',
    'what is the rate limit per minute?',
  ],
  ['Team lunch is on Mondays at noon.', 'Team lunch has moved to Fridays.', 'when is team lunch?'],
  ['My phone is a Pixel 6.', 'I replaced my phone with an iPhone 15.', 'what phone do I have?'],
  ['We host the site on Heroku.', 'The site is on Fly.io now; Heroku is shut down.', 'where do we host the site?'],
  ['Our fastest clean build is 4:10.', 'New clean build record for us: 3:52!', 'what is our fastest clean build?'],
  ['The on-call lead is Marta.', 'Deniz took over as on-call lead.', 'who is the on-call lead?'],
  ['I use Firefox as my browser.', "I don't use Firefox any more, Safari is my browser.", 'which browser do I use?'],
  [
    'The project targets Python 3.9.',
    'The project targets Python 3.12.',
    'which Python version does the project target?',
  ],
];

export const UNANSWERABLE = [
  'What is the capital of Mongolia?',
  'What is my blood type?',
  'Which Kubernetes ingress controller did we pick?',
  'How do I descale a steam boiler?',
  'What is the name of my parrot?',
  'Who won the 1954 football World Cup?',
  'What did the plumber say about the septic tank?',
  'What is the boiling point of liquid nitrogen?',
  'Which Terraform module creates the VPN gateway?',
  'When does my forklift licence expire?',
  'What size are my ice skates?',
  'How many moons does Neptune have?',
  'What did we decide about the Kafka partition count?',
  'Where did I put the spare key to the boathouse?',
  'What is the wifi password at the observatory?',
  'Explain the borrow checker in Rust',
  'Which beehive lost its queen?',
  'What torque do the cylinder head bolts need?',
  'Who is my orthodontist?',
  'How does a tokamak confine plasma?',
  'What was the outcome of the SOC 2 audit?',
  'Which glacier did my uncle survey?',
  'What tuning do I use on the banjo?',
  'How is the COBOL payroll job scheduled?',
  'What did the locksmith charge?',
  'Why did the Hanseatic League decline?',
  'Which submarine cable was cut?',
  'What is my locker combination?',
  'How often should the chimney be swept?',
  'What firmware is on the oscilloscope?',
  'What is my favourite opera?',
  'When is the next curling match?',
  'Which vendor supplies our barcode scanners?',
  'How do I conjugate Finnish verbs?',
  'What went wrong with the DNSSEC rollover?',
  'What breed are the alpacas?',
  'Who borrowed my chainsaw?',
  'What is the half-life of caesium 137?',
  'Which seat do I like on the ferry to Tallinn?',
  'What is the penalty clause in the warehouse lease?',
];

/** One row in the shape of the public sets: each statement in a conversation of its own, three days apart. */
export function everydaySet() {
  const texts = [
    ...CHANGES.map(([once]) => once),
    ...STATEMENTS.map(([text]) => text),
    ...CHANGES.map(([, now]) => now),
  ];
  const dayOf = (position) => new Date(Date.UTC(2025, 0, 1 + 3 * position)).toISOString();
  const messages = texts.map((text, position) => ({
    id: `m${position}`,
    conversation: `c${position}`,
    at: dayOf(position),
    text,
  }));
  const question = (text, category, answers) => {
    const evidence = messages.filter((message) => answers.includes(message.text));
    return {
      text,
      category,
      asked_at: dayOf(texts.length),
      evidence: evidence.map(({ id }) => id),
      conversations: evidence.map(({ conversation }) => conversation),
    };
  };
  const questions = [
    ...STATEMENTS.map(([answer, text]) => question(text, 'statement', [answer])),
    ...CHANGES.map(([once, now, text]) => question(text, 'knowledge-update', [once, now])),
  ];
  return [{ messages, questions, heldOut: false }];
}
