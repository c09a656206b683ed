import { type SecretRule, whole } from './rule.ts';

/** Issuers' prefixes with their lengths. One number in ten passes Luhn, so timestamps and ids need this too. */
const ISSUED = /^(?:4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|35|6\d)\d{14}|62\d{15,17}|3[47]\d{13}|3[068]\d{12})$/;

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, place) => {
    const value = Number(digit) * (1 + (place % 2));
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return sum % 10 === 0;
}

export const PAYMENT_CARDS: SecretRule[] = [
  {
    pattern:
      /(?<![\w/-]|\d\.)(?<secret>\d{13,19}|\d{4}(?<gap>[ .\u00a0-])(?:\d{4}\k<gap>\d{4}\k<gap>\d{4}|\d{6}\k<gap>\d{4,5}))(?![\w]|[.-]\d)/g,
    measure: whole((number) => {
      const digits = number.replace(/\D/g, '');
      return ISSUED.test(digits) && passesLuhn(digits);
    }),
  },
];
