import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';

const hmac = (secret: string, text: string) => createHmac('sha256', secret).update(text).digest('hex');
const now = () => Math.floor(Date.now() / 1000);

/** The headers with which each kind of provider signs a body. `at` is in seconds since 1970. */
export const sign = {
  standard: (secret: string, body: string, at = now(), id = 'msg_1', prefix = 'webhook') => ({
    [`${prefix}-id`]: id,
    [`${prefix}-timestamp`]: String(at),
    [`${prefix}-signature`]: new Webhook(secret).sign(id, new Date(at * 1000), body),
  }),
  stripe: (secret: string, body: string, at = now()) => ({
    'stripe-signature': `t=${at},v1=${hmac(secret, `${at}.${body}`)}`,
  }),
  github: (secret: string, body: string) => ({ 'x-hub-signature-256': `sha256=${hmac(secret, body)}` }),
};
