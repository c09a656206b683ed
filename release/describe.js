// Adds to a folder of archives what is published beside them: the cask, the bundle for Claude Desktop, the SBOM and the checksums.
// Usage: describe.js <folder> <the URL of the project>. Run it under the Node that the archives were built with.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';

const root = join(import.meta.dirname, '..');
const [folder, url] = process.argv.slice(2);
if (!url || !/^https:\/\/[\w./-]+$/.test(url)) {
  console.error('usage: describe.js <folder> <the https URL of the project>');
  process.exit(2);
}
const { version, description, license } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const digestOf = (name) => hash('sha256', readFileSync(join(folder, name)));
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

function cask([arm, intel]) {
  return `cask "dory" do
  arch arm: "arm64", intel: "x64"

  version "${version}"
  sha256 arm:   "${arm}",
         intel: "${intel}"

  url "${url}/releases/download/v#{version}/dory-#{version}-darwin-#{arch}.tar.gz"
  name "Dory"
  desc "Local memory that tells each AI assistant only what you allow"
  homepage "${url}"

  depends_on macos: ">= :ventura"

  app "Dory.app"
  binary "#{appdir}/Dory.app/Contents/MacOS/dory-agent", target: "dory"

  caveats <<~EOS
    Start with: dory onboard
    After an upgrade, run: dory daemon restart
    Before uninstalling, run: dory uninstall
  EOS
end
`;
}

function mcpb() {
  const command = { command: '/bin/sh', args: [`\${__dirname}/server.sh`] };
  const manifest = {
    ...{ manifest_version: '0.3', name: 'dory', display_name: 'Dory', version, description, license },
    long_description: 'Connects to the Dory on this machine. Install that first, and run `dory onboard`.',
    author: { name: 'The Dory project', url },
    server: { type: 'binary', entry_point: 'server.sh', mcp_config: command },
    tools_generated: true,
    compatibility: { platforms: ['darwin', 'linux'] },
  };
  return zipSync({
    'manifest.json': strToU8(json(manifest)),
    'server.sh': readFileSync(join(root, 'release/mcpb/server.sh')),
  });
}

/** npm knows the packages, and not the runtime that a release holds too. */
function sbom() {
  const flags = ['--sbom-format=cyclonedx', '--omit=dev', '--package-lock-only', '--loglevel=error'];
  const bill = JSON.parse(execFileSync('npm', ['sbom', ...flags], { cwd: root, maxBuffer: 1 << 28 }));
  const { node } = process.versions;
  bill.components.push({
    'bom-ref': 'node',
    type: 'platform',
    name: 'node',
    version: node,
    purl: `pkg:generic/node@${node}`,
  });
  return json(bill);
}

const macs = ['arm64', 'x64'].map((arch) => `dory-${version}-darwin-${arch}.tar.gz`);
if (macs.every((name) => existsSync(join(folder, name))))
  writeFileSync(join(folder, 'dory.rb'), cask(macs.map(digestOf)));
writeFileSync(join(folder, `dory-${version}.mcpb`), mcpb());
writeFileSync(join(folder, `dory-${version}.cdx.json`), sbom());
const names = readdirSync(folder).filter((name) => name !== 'SHA256SUMS');
writeFileSync(join(folder, 'SHA256SUMS'), names.map((name) => `${digestOf(name)}  ${name}\n`).join(''));
