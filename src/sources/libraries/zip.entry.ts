export { fromBufferPromise, openPromise } from 'yauzl';
