export const SANDBOX_SCHEMA = '';
