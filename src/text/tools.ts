/**
 * Well-known tools by the job that they do. One thing has one tool for a job, so a second is a change. `_` is a space,
 * `/` parts spellings of one name, and `?` marks a name that is also an everyday word or a person's.
 */
const BY_JOB = {
  'server framework': `Express?/Express.js/ExpressJS Fastify Koa? Hapi Hono NestJS/Nest.js AdonisJS Elysia Django Flask? FastAPI Starlette
    Tornado? Sanic Litestar Rails?/Ruby_on_Rails Sinatra? Hanami? Laravel Symfony Spring_Boot/Spring? Quarkus Micronaut Ktor ASP.NET
    Phoenix? Gin? Echo? Fiber? Actix Axum Rocket? Vapor?`,
  'web framework':
    'React?/React.js/ReactJS Vue/Vue.js Angular? AngularJS Svelte? SolidJS/Solid? Preact Ember? Backbone? jQuery Qwik htmx Elm? Blazor',
  'site framework':
    'Next.js/NextJS/Next? Nuxt/Nuxt.js Remix? SvelteKit Astro? Gatsby? Hugo? Jekyll? Eleventy WordPress Drupal',
  'app framework': 'Flutter? React_Native Ionic? Xamarin SwiftUI UIKit Jetpack_Compose Electron? Tauri Qt',
  language: `TypeScript JavaScript Python? Ruby? Go?/Golang Rust? Java? Kotlin Swift? Objective-C C# C++ PHP Elixir? Erlang Scala Haskell
    Clojure Dart? Zig? Perl Lua OCaml`,
  runtime: 'Node?/Node.js/NodeJS Deno Bun?',
  database: `Postgres/PostgreSQL MySQL MariaDB SQLite MongoDB/Mongo DynamoDB Cassandra? CockroachDB SQL_Server Firestore CouchDB`,
  cache: 'Redis Memcached Valkey',
  queue: 'Kafka? RabbitMQ SQS NATS ActiveMQ',
  search: 'Elasticsearch OpenSearch Solr Algolia Meilisearch Typesense',
  orm: 'Prisma Drizzle? TypeORM Sequelize Knex Kysely SQLAlchemy Hibernate?',
  'package manager': 'npm pnpm Yarn?',
  'python package manager': 'pip? Poetry? uv? Pipenv Conda',
  bundler: 'webpack Vite Rollup? esbuild Parcel? Turbopack Rspack',
  'test runner': 'Jest? Vitest Mocha? Jasmine? pytest unittest RSpec Minitest',
  'browser tests': 'Cypress? Playwright? Selenium? Puppeteer?',
  linter: 'ESLint Biome? TSLint Oxlint Ruff? Flake8 Pylint',
  styling: 'Tailwind? Bootstrap? Sass? styled-components',
  state: 'Redux Zustand MobX Jotai Pinia Vuex',
  host: 'AWS GCP/Google_Cloud Azure? Heroku Vercel Netlify Fly.io Render? Railway? DigitalOcean Hetzner Linode Cloudflare',
  'web server': 'nginx Apache? Caddy? Traefik HAProxy',
  orchestrator: 'Kubernetes/k8s Nomad? ECS Docker_Swarm',
  container: 'Docker Podman',
  infrastructure: 'Terraform Pulumi CloudFormation OpenTofu',
  ci: 'GitHub_Actions GitLab_CI CircleCI Jenkins? Travis? Buildkite TeamCity',
  forge: 'GitHub GitLab Bitbucket Gitea Codeberg',
  tracker: 'Jira Linear? Trello Asana? ClickUp YouTrack',
  chat: 'Slack? Microsoft_Teams/Teams? Discord? Mattermost Zulip',
  payments: 'Stripe? Adyen Braintree Paddle?',
  design: 'Figma Sketch? Penpot',
  editor:
    'Vim Neovim/nvim Emacs VS_Code/VSCode/Visual_Studio_Code Zed? Helix? Sublime_Text/Sublime? IntelliJ PyCharm WebStorm Cursor?',
  browser: 'Firefox Chrome? Safari? Edge? Brave? Arc? Vivaldi?',
  shell: 'bash? zsh fish? PowerShell Nushell',
  system: 'macOS Windows? Linux',
  notes: 'Notion? Obsidian? Evernote Logseq OneNote',
} as const;

export type ToolJob = keyof typeof BY_JOB;

const FRAMEWORKS: readonly ToolJob[] = ['server framework', 'web framework', 'site framework', 'app framework'];
export const STACK_JOBS: readonly ToolJob[] = [...FRAMEWORKS, 'language', 'runtime', 'database'];
/** A person takes these from one project to the next. */
export const PERSONAL_JOBS: readonly ToolJob[] = ['editor', 'browser', 'shell', 'system', 'notes'];
export const JOBS = Object.keys(BY_JOB) as ToolJob[];

export interface Tool {
  name: string;
  job: ToolJob;
  /** Whether this spelling means the tool wherever it stands. */
  certain: boolean;
}

const TOOLS = new Map<string, Tool>(
  JOBS.flatMap((job) =>
    BY_JOB[job].split(/\s+/).flatMap((entry) => {
      const spellings = entry.replaceAll('_', ' ').split('/');
      const name = (spellings[0] as string).replace('?', '');
      return spellings.map((spelling): [string, Tool] => [
        spelling.replace('?', '').toLowerCase(),
        { name, job, certain: !spelling.endsWith('?') },
      ]);
    }),
  ),
);
const OPENINGS = new Set([...TOOLS.keys()].map((spelling) => spelling.split(' ')[0]));
const WORD = /\w+(?:[.-]\w+)?[+#]{0,2}/g;

export function toolsFor(job: ToolJob): string[] {
  return [...new Set([...TOOLS.values()].flatMap((tool) => (tool.job === job ? tool.name : [])))];
}

/** The tools that a text may name, the longest spelling first at each place. */
export function toolsIn(text: string): (Tool & { start: number; end: number })[] {
  const words = [...text.matchAll(WORD)];
  const found: ReturnType<typeof toolsIn> = [];
  for (const [at, { 0: word, index: start }] of words.entries()) {
    if (!OPENINGS.has(word.toLowerCase()) || start < (found.at(-1)?.end ?? 0)) continue;
    for (const last of words.slice(at, at + 3).reverse()) {
      const end = last.index + last[0].length;
      const tool = TOOLS.get(text.slice(start, end).toLowerCase());
      if (!tool) continue;
      found.push({ ...tool, start, end });
      break;
    }
  }
  return found;
}
