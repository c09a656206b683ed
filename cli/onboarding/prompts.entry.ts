export {
  cancel,
  confirm,
  intro,
  log,
  multiselect,
  note,
  outro,
  password,
  progress,
  text,
} from '@clack/prompts';
