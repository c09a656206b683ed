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
type ErrorCodes = Record<string, readonly [ErrorClass, string]>;

const OPERATION_ERRORS = {
  CLI_USAGE: ['usage', 'A verb, flag or value is wrong. Nothing was changed. `dory help <verb>` shows the right form.'],
  BAD_REQUEST: ['usage', 'What arrived on the socket was not one JSON request on one line.'],
  FRAME_TOO_LARGE: ['refused', 'A request may hold 1 MiB. Put longer text in a file and use `dory import`.'],
  DAEMON_UNREACHABLE: [
    'daemon_unreachable',
    'doryd gave no answer. `details.cause` says why: not_running, stale_socket, socket_deleted, forbidden, closed or timeout.',
  ],
  DAEMON_OTHER_BUILD: [
    'daemon_unreachable',
    'The running doryd and this client are different builds. `details.stale` says which of them to restart.',
  ],
  DAEMON_NOT_READY: ['transient', 'doryd is still opening its store, or is shutting down. Try again shortly.'],
  DAEMON_ALREADY_RUNNING: ['refused', 'One doryd serves each Dory home, and this home already has one.'],
  PEER_REFUSED: ['refused', 'doryd answers only the user who runs it.'],
  SOCKET_PATH_TOO_LONG: [
    'refused',
    'The path of a Unix socket may have 103 bytes. Choose a DORY_HOME with a shorter path.',
  ],
  HOME_UNUSABLE: ['refused', 'The Dory home must be a folder that this user owns and can write to.'],
  HOME_READ_ONLY: [
    'refused',
    'The Dory home is on a read-only disk, or closed to writing. Every recall writes a record.',
  ],
  DISK_FULL: ['refused', 'There is no room to write. Nothing is kept or said until there is, and nothing is lost.'],
  CLOCK_SET_BACK: [
    'refused',
    'The clock shows an earlier time than it has before, so a new statement would count as the older. Recall goes on.',
  ],
  STORE_FAILED: [
    'refused',
    'SQLite could not read or write the store, and `details.cause` has its code. Nothing is said without its record.',
  ],
  RATE_LIMITED: ['transient', 'This caller has used up an allowance. `retry_after_ms` says when there is room again.'],
  NOT_FOUND: ['refused', 'Nothing that this caller may use goes by that id, handle or name.'],
  DOCTOR_FAILED: [
    'refused',
    '`dory doctor` found something broken. Its report, on standard output, has a remedy for each finding.',
  ],
  NOT_READY: ['refused', '`dory readiness` found a stage blocked. Its report, on standard output, says who mends it.'],
  NOT_COMPATIBLE: ['refused', '`dory compat` found something that this build cannot run with. Its report says what.'],
  WAIT_TIMEOUT: ['transient', 'The state was not reached in the time given. The work goes on: wait again.'],
  OPERATION_REFUSED: [
    'refused',
    'The request was understood and is not allowed as things stand. The message says why.',
  ],
  INTERNAL: ['refused', 'A fault in Dory itself. doryd.log in the Dory home says where, without any memory text.'],
} as const satisfies ErrorCodes;

const KEY_ERRORS = {
  STORE_LOCKED: [
    'human_turn_required',
    'The store key is under `presence` protection, so after each start doryd waits for the person to run `dory unlock`.',
  ],
  STORE_KEY_MISSING: [
    'refused',
    'The store is there and its key is not. Dory leaves the store untouched: put store.key back, or use the recovery card.',
  ],
  STORE_KEY_WRONG: [
    'refused',
    'The key does not open the store. It belongs to another store, or one of the two is damaged.',
  ],
  KEYCHAIN_UNAVAILABLE: [
    'human_turn_required',
    'The Keychain holds the store key and will not hand it over. `details.cause` says why: waiting (for a dialog to be answered), locked, denied, failed or no_library.',
  ],
  STORE_DAMAGED: [
    'refused',
    'Part of the store cannot be read. `dory backup restore` replaces it, and keeps the newer rules and erasures that can still be read.',
  ],
  STORE_TOO_NEW: [
    'refused',
    'A newer Dory wrote this store. It is left untouched: install that version or a later one.',
  ],
  RECOVERY_WORDS_WRONG: [
    'refused',
    'The words are not those of a recovery card. `details.positions` names the mistyped ones, where Dory can tell.',
  ],
  RECOVERY_CARD_UNKNOWN: [
    'refused',
    'The words make a card, but not one of this store or backup. Confirming a newer card retires the earlier ones.',
  ],
  RECOVERY_CARD_NEEDED: ['refused', "This home's key does not open the backup. Its recovery card does."],
  BACKUP_DAMAGED: [
    'refused',
    'The file is not a whole Dory backup. For the store, `dory backup verify` shows which ones are sound. For a sandbox, restore an earlier bundle from `dory machine backup status`.',
  ],
  LEDGER_BROKEN: [
    'refused',
    'The disclosure ledger was altered. `details.problems` names each edit, gap, cut tail or lost head by entry.',
  ],
} as const satisfies ErrorCodes;

const CONSENT_ERRORS = {
  NOT_ONBOARDED: [
    'refused',
    'Dory takes in nothing and approves nothing until `dory onboard` has enrolled an approver.',
  ],
  HUMAN_ACTION_REQUIRED: [
    'human_turn_required',
    'Only the person can allow this. Give them the command in `remediation`, then run `human_action.next_step`.',
  ],
  LOGIN_ENDED: [
    'human_turn_required',
    'The login of a `dory shell` lasts 30 minutes. It ends sooner if doryd restarts, or the shell is suspended for 3 minutes.',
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
  APPROVER_MISMATCH: [
    'refused',
    'A store has one approver, the Secure Enclave or a passphrase, and Dory never falls back to the other. A Mac whose enclave works takes no passphrase.',
  ],
  SECRET_REQUIRED: [
    'refused',
    'The change needs a secret, such as a token, which is given only when approving: typed at a terminal, or piped on the line after the passphrase. The intent stays pending.',
  ],
  TERMINAL_REQUIRED: [
    'refused',
    'A link cannot show an answer or take a passphrase or a secret. The intent stays pending: run the command in `remediation`.',
  ],
  PRESENCE_DECLINED: ['refused', 'The person pressed Cancel in the Touch ID prompt. Nothing was changed.'],
  PRESENCE_NOT_PROVED: [
    'refused',
    'The Touch ID prompt could not be shown or was not answered; `details.cause` says why. An intent stays pending.',
  ],
  PROMPT_BUSY: ['transient', 'Dory shows one Touch ID prompt at a time, and one is on the screen.'],
} as const satisfies ErrorCodes;

const SOURCE_ERRORS = {
  SOURCE_UNREADABLE: ['refused', 'The file or folder is missing, of the wrong type, or closed to this user.'],
  SOURCE_UNAUTHORIZED: ['refused', 'The service did not accept the token, or the token is for another workspace.'],
  SOURCE_UNREACHABLE: ['transient', 'The service did not answer.'],
  SOURCE_NOT_APPLICABLE: ['refused', 'That cannot be done with a source of this kind.'],
} as const satisfies ErrorCodes;

const IMPORT_ERRORS = {
  IMPORT_EMPTY: ['refused', 'The file holds nothing that Dory can read. `details.problems` gives places and causes.'],
  EXPORT_UNWRITABLE: ['refused', 'The export cannot go there, or would replace a file without --force.'],
  EXPORT_UNREADABLE: ['refused', 'The export is damaged, cut short or from a newer Dory. Nothing of it was restored.'],
} as const satisfies ErrorCodes;

const SYNC_ERRORS = {
  SYNC_OFF: ['refused', 'This machine does not sync, or not yet. `dory sync status` says which.'],
  SYNC_CODE_REFUSED: [
    'refused',
    'The code opens no invitation in that folder. A code admits one machine, within an hour.',
  ],
  SYNC_FOLDER_UNUSABLE: ['refused', "The sync folder is missing, closed to this user, or holds another group's files."],
} as const satisfies ErrorCodes;

const LANE_ERRORS = {
  MODEL_UNAVAILABLE: [
    'refused',
    'A model could not be downloaded or loaded. `dory model fetch` tries again; DORY_MODELS names a folder with a copy.',
  ],
  LANE_NOT_CONNECTED: [
    'human_turn_required',
    'This needs a language model. The person connects one with `dory lane connect`.',
  ],
  LANE_UNREACHABLE: [
    'refused',
    "Nothing answers at the lane's address, or the connection broke. `details.cause` has the system's code.",
  ],
  LANE_KEY_REFUSED: [
    'refused',
    "The lane's server wants an API key, or another one. `dory lane connect --key` asks for it.",
  ],
  LANE_REFUSED: [
    'refused',
    "The lane's server refused the call or redirected it. `details.status` has the HTTP status.",
  ],
  LANE_BUSY: ['transient', "The lane's server kept limiting or failing calls, or asked for a wait of over a minute."],
  LANE_TIMED_OUT: ['transient', 'The lane did not answer in time. The tokens reserved for the call stay charged.'],
  LANE_REPLY_MALFORMED: [
    'refused',
    "The lane's reply was too large, cut off, or not the JSON that was asked for. Nothing of it was kept.",
  ],
  LANE_INTERRUPTED: [
    'refused',
    'The call was stopped: the lane was disconnected, the caller left or the daemon is stopping.',
  ],
  BUDGET_EXHAUSTED: [
    'human_turn_required',
    "The next call could cost more than is left of the lane's budget. `dory lane budget` raises it, once the person approves.",
  ],
} as const satisfies ErrorCodes;

const SANDBOX_ERRORS = {
  SANDBOX_UNAVAILABLE: ['refused', 'The sandbox engine is missing or did not start. The command was not run.'],
  SANDBOX_CANNOT_HONOUR: [
    'refused',
    'The engine cannot do what a flag asks on this platform. The command was not run.',
  ],
  SANDBOX_GRANT_REFUSED: [
    'refused',
    "The mount or destination would lead to the person's memory, or out of the sandbox.",
  ],
  SANDBOX_BUSY: ['transient', 'A run with --rollback, a backup and a restore each need the sandbox to themselves.'],
  SANDBOX_VERB_REFUSED: ['refused', "A sandbox's endpoint only recalls, notes and keeps tasks, as its own assistant."],
} as const satisfies ErrorCodes;

const SETUP_ERRORS = {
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
} as const satisfies ErrorCodes;

const INSTALLATION_ERRORS = {
  NATIVE_MODULE_UNUSABLE: [
    'refused',
    'SQLite was not compiled at install, or was compiled for another Node. Install Dory again with this Node.',
  ],
  SERVICE_UNAVAILABLE: [
    'refused',
    'No login service can be installed: no systemd user manager answers, or the one service starts another Dory home.',
  ],
  SERVICE_FAILED: ['refused', 'launchctl or systemctl refused. `details.exit_code` is its own code.'],
  UPDATE_FAILED: [
    'refused',
    'The new build did not install or did not come up, so the earlier one is in place. `details.stage` says where it stopped.',
  ],
  PROFILE_INVALID: [
    'refused',
    'The network profile cannot be read, or one of its fields is wrong. The message names it.',
  ],
} as const satisfies ErrorCodes;

export const ERROR_CODES = {
  ...OPERATION_ERRORS,
  ...KEY_ERRORS,
  ...CONSENT_ERRORS,
  ...SOURCE_ERRORS,
  ...IMPORT_ERRORS,
  ...SYNC_ERRORS,
  ...LANE_ERRORS,
  ...SANDBOX_ERRORS,
  ...SETUP_ERRORS,
  ...INSTALLATION_ERRORS,
};

export type ErrorCode = keyof typeof ERROR_CODES;
