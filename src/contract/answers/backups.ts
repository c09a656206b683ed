export const BACKUP_ANSWERS = {};
