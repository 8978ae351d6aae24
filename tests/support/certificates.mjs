// Throwaway certificates for stand-ins that serve HTTPS.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { output, temporaryFolder } from './system.mjs';

/** Signs its own certificate for a name such as `IP:127.0.0.1`. Gives its path and `{key, cert}`. */
export async function makeCertificate(name) {
  const cwd = temporaryFolder('tls');
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2
    -subj /CN=stand-in -addext subjectAltName=${name} -keyout key.pem -out cert.pem`;
  await output('openssl', args.split(/\s+/), { cwd });
  const [key, path] = [join(cwd, 'key.pem'), join(cwd, 'cert.pem')];
  return { path, tls: { key: readFileSync(key), cert: readFileSync(path) } };
}
