/** `dory-cli-exit/2`. An error's `class` is one of these words. */
export const EXIT_CODES = {
  ok: 0,
  refused: 1,
  usage: 2,
  daemon_unreachable: 3,
  human_turn_required: 4,
  transient: 5,
} as const;

type ErrorClass = Exclude<keyof typeof EXIT_CODES, 'ok'>;

/** Each code with its class and the text of `dory help error <code>`. */
export const ERROR_CODES = {
  CLI_USAGE: ['usage', 'A verb, flag or value is wrong. Nothing was changed. `dory help <verb>` shows the right form.'],
  BAD_REQUEST: ['usage', 'What arrived on the socket was not one JSON request on one line.'],
  FRAME_TOO_LARGE: ['refused', 'A request may hold 1 MiB. Put longer text in a file and use `dory import`.'],
  DAEMON_UNREACHABLE: [
    'daemon_unreachable',
    'doryd gave no answer. `details.cause` says why: not_running, stale_socket, forbidden, closed or timeout.',
  ],
  DAEMON_OTHER_BUILD: [
    'daemon_unreachable',
    'The running doryd speaks another protocol than this command. Restarting it loads the installed build.',
  ],
  DAEMON_NOT_READY: ['transient', 'doryd is still opening its store, or is shutting down. Try again shortly.'],
  DAEMON_ALREADY_RUNNING: ['refused', 'One doryd serves each Dory home, and this home already has one.'],
  PEER_REFUSED: ['refused', 'doryd answers only the user who runs it.'],
  SOCKET_PATH_TOO_LONG: [
    'refused',
    'The path of a Unix socket may have 103 bytes. Choose a DORY_HOME with a shorter path.',
  ],
  HOME_UNUSABLE: ['refused', 'The Dory home must be a folder that this user owns and can write to.'],
  NATIVE_MODULE_UNUSABLE: [
    'refused',
    'SQLite was not compiled at install, or was compiled for another Node. Install Dory again with this Node.',
  ],
  NOT_ONBOARDED: [
    'refused',
    'Dory takes in nothing and approves nothing until `dory onboard` has enrolled an approver.',
  ],
  STORE_KEY_MISSING: [
    'refused',
    'The store is there and its key file is not. Dory leaves the store untouched: put store.key back.',
  ],
  STORE_KEY_WRONG: [
    'refused',
    'The key file does not open the store. It belongs to another store, or one of the two is damaged.',
  ],
  STORE_TOO_NEW: [
    'refused',
    'A newer Dory wrote this store. It is left untouched: install that version or a later one.',
  ],
  STORE_FAILED: [
    'refused',
    'SQLite could not read or write the store; a full disk is the usual cause. Nothing is said without its record.',
  ],
  HUMAN_ACTION_REQUIRED: [
    'human_turn_required',
    'Only the person can allow this. Give them the command in `remediation`, then run `human_action.next_step`.',
  ],
  INTENT_NOT_FOUND: ['refused', 'No intent has this id. Settled intents are dropped after a day.'],
  INTENT_EXPIRED: ['refused', 'An intent waits ten minutes for its answer. Run the original command again.'],
  INTENT_DECLINED: ['refused', 'The person said no. Nothing was changed.'],
  INTENT_SPENT: ['refused', 'An intent is carried out once, and this one has been answered already.'],
  INTENT_CHANGED: [
    'refused',
    'The file, folder or setting that the intent describes changed after it was filed, so it was not carried out.',
  ],
  INTENT_FAILED: ['refused', 'The person approved, and the change itself failed. `details.code` names the failure.'],
  SIGNATURE_INVALID: ['refused', 'The approval is not a signature of the enrolled key over exactly these intents.'],
  PASSPHRASE_WRONG: ['refused', 'The passphrase does not open the approver. The intent stays pending.'],
  APPROVER_BACKOFF: ['transient', 'After three wrong passphrases each further try waits longer, up to 15 minutes.'],
  RATE_LIMITED: ['transient', 'This caller has used up an allowance. `retry_after_ms` says when there is room again.'],
  NOT_FOUND: ['refused', 'Nothing that this caller may use goes by that id, handle or name.'],
  SOURCE_UNREADABLE: ['refused', 'The file or folder is missing, of the wrong type, or closed to this user.'],
  IMPORT_EMPTY: ['refused', 'No line of the file is a message. `details.problems` gives line numbers and causes.'],
  MODEL_UNAVAILABLE: [
    'refused',
    'A model could not be downloaded or loaded. `dory model fetch` tries again; DORY_MODELS names a folder with a copy.',
  ],
  LEDGER_BROKEN: [
    'refused',
    'The disclosure ledger was altered. `details.problems` names each edit, gap, cut tail or lost head by entry.',
  ],
  ASSISTANT_UNSUPPORTED: [
    'refused',
    'Setup cannot put Dory into this client. `dory setup --catalogue` lists those it can.',
  ],
  CONFIG_UNPARSABLE: [
    'refused',
    "An assistant's settings do not parse, so none of them was touched. `details` gives the `file` and `line`.",
  ],
  CONFIG_UNUSABLE: [
    'refused',
    'A file that setup edits is closed to this user, is not a file, or changed meanwhile. `details.file` names it.',
  ],
  DOCTOR_FAILED: [
    'refused',
    '`dory doctor` found something broken. Its report, on standard output, has a remedy for each finding.',
  ],
  WAIT_TIMEOUT: ['transient', 'The state was not reached in the time given. The work goes on: wait again.'],
  OPERATION_REFUSED: [
    'refused',
    'The request was understood and is not allowed as things stand. The message says why.',
  ],
  INTERNAL: ['refused', 'A fault in Dory itself. doryd.log in the Dory home says where, without any memory text.'],
} as const satisfies Record<string, readonly [ErrorClass, string]>;

export type ErrorCode = keyof typeof ERROR_CODES;
