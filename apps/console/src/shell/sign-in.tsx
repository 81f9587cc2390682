import logo from '../logo.svg';
import { Field, Form } from '../ui/form';
import { Fault } from '../ui/states';

export function SignIn({ refusal, onKey }: { refusal?: Error; onKey: (key: string, lasting: boolean) => void }) {
  return (
    <main className="sign-in">
      <title>Sign in · Readback</title>
      <Form className="panel stack" onValues={({ key = '', lasting }) => onKey(key, Boolean(lasting))}>
        <img src={logo} alt="" width={40} height={40} />
        <header>
          <h1>Sign in to Readback</h1>
          <p className="muted">See what was said, what happened, and what was known when.</p>
        </header>
        <Field label="Key">
          <input name="key" type="password" required autoFocus autoComplete="off" spellCheck={false} />
        </Field>
        <label className="row">
          <input name="lasting" type="checkbox" /> Stay signed in on this browser
        </label>
        <Fault error={refusal} />
        <button className="primary">Sign in</button>
        <p className="muted small">
          The first admin key is in <code>admin.key</code> in the server’s data folder. <code>readback keys</code> makes
          more.
        </p>
      </Form>
    </main>
  );
}
