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
  select,
  text,
} from '@clack/prompts';
