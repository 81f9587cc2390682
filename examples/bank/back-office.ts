import type { ControlInput } from '@readback/contracts';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

/** The made-up history is days old, and is still read back. */
const valid_for = '7d';

const refundCall = {
  name: 'issue_refund',
  arguments: { payment_id: '{entity}' },
  result: { expect: { status: 'sent' } },
};

/** The first version took the tool's word. */
export const TRUSTING_REFUND = { id: 'refund', description: 'The refund was issued.', action: refundCall, valid_for };

const REFUND = {
  ...TRUSTING_REFUND,
  description: 'The refund was issued once, and the core ledger shows it.',
  action: { ...refundCall, once: true },
  verification: { after: [{ capability: 'demo_core_ledger', expect: { refunded: true }, within: '500ms' }] },
};

export const EMAIL = {
  id: 'statement-email',
  description: 'The mail provider accepted the statement.',
  action: { name: 'email_statement', arguments: { account_id: '{entity}' } },
  acknowledgement: { provider: 'mailer' },
  valid_for,
};

export const CONTROLS: ControlInput[] = [
  REFUND,
  EMAIL,
  {
    id: 'address-change',
    description: 'The customer register holds the new postcode.',
    action: { name: 'update_address', arguments: { customer_id: '{entity}' } },
    verification: { after: [{ capability: 'demo_customer_register', expect: { postcode: '{params.postcode}' } }] },
    valid_for,
  },
  { id: 'policy-answer', description: 'What the agent quotes is in the policy.', citation: {}, valid_for },
];

/** The bank's other systems of record: a ledger that publishes its state, and a register that is down. */
export async function startBackOffice(workspace: string) {
  const register = createServer((_, response) => response.writeHead(503).end());
  await once(register.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(register.address() as AddressInfo).port}/customers/{entity}`;
  return {
    capabilities: {
      demo_core_ledger: { method: 'event', publisher: 'core-ledger', workspace },
      demo_customer_register: { method: 'api', url, workspace },
    },
    async stop() {
      register.close().closeAllConnections();
      await once(register, 'close');
    },
  };
}
