import { library } from '../libraries/library.ts';

/** Takeout names Gmail's own labels in the account's language. Each list is separated by commas. */
const NAMES = {
  discarded: `trash,bin,papierkorb,corbeille,papelera,paperera,cestino,lixeira,lixo,prullenbak,kosz,koš,kôš,kuka,papperskorg,papperskorgen,papirkurv,papirkurven,roskakori,coș de gunoi,çöp kutusu,корзина,кошик,кошче,κάδος απορριμμάτων,אשפה,المهملات,ट्रैश,ถังขยะ,thùng rác,sampah,ゴミ箱,휴지통,已删除邮件,垃圾桶,
    spam,pourriel,correu brossa,skräppost,søppelpost,roskaposti,спам,ανεπιθύμητα,ספאם,الرسائل غير المرغوب فيها,स्पैम,จดหมายขยะ,สแปม,thư rác,迷惑メール,스팸,스팸함,垃圾邮件,垃圾郵件,
    draft,drafts,entwurf,entwürfe,brouillon,brouillons,borrador,borradores,esborranys,bozza,bozze,rascunho,rascunhos,concept,concepten,wersje robocze,koncepty,piszkozatok,utkast,kladder,luonnokset,mesaje nefinalizate,taslaklar,черновики,чернетки,чернови,πρόχειρα,טיוטות,المسودات,مسودات,ड्राफ़्ट,ร่างจดหมาย,thư nháp,draf,下書き,임시보관함,草稿`,
  sent: `sent,gesendet,envoyé,envoyés,messages envoyés,enviado,enviados,enviadas,enviats,inviato,inviati,posta inviata,verzonden,wysłane,odesláno,odeslané,odoslané,elküldött,skickat,skickade,sendt,lähetetyt,trimise,gönderildi,gönderilmiş postalar,отправленные,надіслані,изпратени,απεσταλμένα,נשלח,البريد المرسل,भेजे गए,ส่งแล้ว,đã gửi,terkirim,送信済み,보낸편지함,已发送,已发邮件,寄件備份`,
  /** A word that is one of Gmail's own in another language may be the person's label in an English account. */
  english: 'inbox,opened,unread,archived',
};
const LONGEST_HEADER = 20_000;
const ENGLISH = /^(trash|bin|spam|drafts?|sent)$/;

function named(kind: keyof typeof NAMES): Set<string> {
  return new Set(NAMES[kind].split(/,\s*/));
}

const [DISCARDED, SENT, IN_ENGLISH] = [named('discarded'), named('sent'), named('english')];

/** Gmail exports all folders as one mailbox, and says in `X-Gmail-Labels` where each mail lay. */
export function gmailFolder(header: string): 'discarded' | 'sent' | null {
  const decoded = library('mail').decodeWords(header.slice(0, LONGEST_HEADER)).normalize().toLowerCase();
  const all = (decoded.match(/(?:"[^"]*"|[^,"])+/g) ?? []).map((label) => label.replace(/["\\]/g, '').trim());
  const labels = all.some((label) => IN_ENGLISH.has(label)) ? all.filter((label) => ENGLISH.test(label)) : all;
  if (labels.some((label) => DISCARDED.has(label))) return 'discarded';
  return labels.some((label) => SENT.has(label)) ? 'sent' : null;
}
