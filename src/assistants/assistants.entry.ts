export { catalogue, detectAssistants } from './catalogue.ts';
export { compat } from './compat.ts';
export { checksOf, examine, readiness } from './doctor.ts';
export { install, repair, rules, uninstall } from './setup.ts';
export { supportBundle } from './support-bundle.ts';
