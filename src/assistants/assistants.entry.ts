export { catalogue, detectAssistants } from './catalogue.ts';
export { compat } from './compat.ts';
export { checksOf, examine } from './doctor.ts';
export { readiness } from './readiness.ts';
export { install, repair, rules, uninstall } from './setup.ts';
export { supportBundle } from './support-bundle.ts';
