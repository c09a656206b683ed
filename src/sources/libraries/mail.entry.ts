export { default as EmailReplyParser } from 'email-reply-parser';
export { decodeWords, default as PostalMime } from 'postal-mime';
