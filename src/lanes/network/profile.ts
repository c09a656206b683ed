import { createHash, X509Certificate } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser/lib/esm/main.js';
import { DoryError } from '../../contract/errors.ts';
import { isRecord } from '../../contract/records.ts';
import { readSmallFile } from '../../platform/small-file.ts';
import { isLoopback } from '../endpoint.ts';

/** How the daemon reaches other machines. It is kept in the store, since the proxy's address may hold a password. */
export interface Profile {
  proxy: string | null;
  /** Hosts that are reached directly, each with its subdomains. */
  direct: string[];
  /** PEM, trusted beside Node's own roots. */
  certificates: string[];
}

const FIELDS = ['proxy', 'no_proxy', 'ca_files'];
const LARGEST_FILE_MIB = 4;

/** Any caller can have a file read as a profile, so no message quotes one. */
function invalid(why: string): DoryError {
  return new DoryError('PROFILE_INVALID', why, {
    hint: 'A profile looks like {"proxy": "http://proxy.example.com:8080", "no_proxy": ["example.com"], "ca_files": ["root.pem"]}',
  });
}

function contentsOf(path: string, what: string): Buffer {
  return readSmallFile(path, LARGEST_FILE_MIB, (why) => invalid(`${what} ${why}.`));
}

function listIn(fields: Record<string, unknown>, name: string): string[] {
  const items = [fields[name] ?? []].flat();
  if (items.every((item) => typeof item === 'string')) return items;
  throw invalid(`"${name}" takes a text, or a list of texts.`);
}

function proxyIn({ proxy }: Record<string, unknown>): string | null {
  if (proxy === undefined || proxy === null || proxy === '') return null;
  const address = typeof proxy === 'string' ? proxy.trim().replace(/^(?![a-z\d]+:\/\/)/i, 'http://') : '';
  const url = URL.canParse(address) ? new URL(address) : null;
  if (url && /^https?:$/.test(url.protocol) && url.pathname === '/') return url.href;
  throw invalid('"proxy" takes the address of an HTTP or HTTPS proxy. SOCKS and PAC files are not supported.');
}

function hostsIn(fields: Record<string, unknown>): string[] {
  const hosts = listIn(fields, 'no_proxy').flatMap((item) => item.toLowerCase().match(/[^\s,;]+/g) ?? []);
  if (hosts.every((host) => /^[\w.*:[\]-]+$/.test(host))) return hosts.map((host) => host.replace(/^\*?\./, ''));
  throw invalid('"no_proxy" takes host names and addresses. Ranges such as 10.0.0.0/8 are not supported.');
}

/** A PEM file with any number of certificates, or one in DER as Keychain Access saves it. */
function certificatesIn(path: string, position: number): string[] {
  const what = `File ${position + 1} of "ca_files"`;
  const bytes = contentsOf(path, what);
  const blocks = bytes.toString('latin1').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  try {
    return (blocks ?? [bytes]).map((each) => new X509Certificate(each).toString());
  } catch {
    throw invalid(`${what} holds no certificate, or a damaged one.`);
  }
}

export function readProfile(path: string): Profile {
  const errors: ParseError[] = [];
  const parsed: unknown = parse(new TextDecoder().decode(contentsOf(path, 'The profile')), errors, {
    allowTrailingComma: true,
  });
  if (errors.length > 0 || !isRecord(parsed)) throw invalid('The profile is not one JSON object in UTF-8.');
  const fields = Object.fromEntries(Object.entries(parsed).map(([name, value]) => [name.toLowerCase(), value]));
  if (Object.keys(fields).some((name) => !FIELDS.includes(name)))
    throw invalid(`A profile has no fields but ${FIELDS.join(', ')}.`);
  const files = listIn(fields, 'ca_files').map((file) => resolve(dirname(path), file));
  const profile = { proxy: proxyIn(fields), direct: hostsIn(fields), certificates: files.flatMap(certificatesIn) };
  if (profile.proxy || profile.certificates.length > 0) return profile;
  throw invalid('The profile names neither a proxy nor a certificate.');
}

/** This machine is always reached directly: a proxy would take `localhost` for itself. */
export function usesProxy({ proxy, direct }: Profile, { href, hostname, host }: URL): boolean {
  const isNamed = (name: string): boolean => name === '*' || name === host || `.${hostname}`.endsWith(`.${name}`);
  return proxy !== null && !isLoopback(href) && !direct.some(isNamed);
}

export function authorityOf(pem: string): { id: string; subject: string; expires_at: string } {
  const { raw, subject = '', validTo } = new X509Certificate(pem);
  const id = createHash('sha256').update(raw).digest('hex');
  return { id, subject: subject.replaceAll('\n', ', '), expires_at: new Date(validTo).toISOString() };
}
