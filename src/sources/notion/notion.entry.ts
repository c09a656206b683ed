export { Client } from '@notionhq/client';
