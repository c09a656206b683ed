import type { ErrorCodes } from '../error-codes.ts';

export const OPERATION_ERRORS = {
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
