export { catalogue, detectAssistants } from './catalogue.ts';
export { examine } from './doctor.ts';
export { install, repair, rules, uninstall } from './setup.ts';
