import { Suspense, useEffect, useRef } from 'react';
import logo from '../logo.svg';
import { AsOfControl, PastBanner } from '../time/as-of-control';
import { RawDrawer } from '../trail/raw-drawer';
import { Icon } from '../ui/icon';
import { Heading } from '../ui/layout';
import { Boundary, Loading } from '../ui/states';
import { isPresent, useAddress, useMoment } from './address';
import { Link } from './link';
import { useLive } from './live';
import { SECTIONS } from './sections';
import { may, useSession } from './session';
import { storeKey } from './stored-key';
import { switchTheme } from './theme';

function Account() {
  const { name, role } = useSession();
  return (
    <div className="account">
      <div className="grow">
        <div className="clip strong">{name}</div>
        <div className="muted small">{role}</div>
      </div>
      <button className="quiet" onClick={switchTheme} aria-label="Switch theme" title="Switch theme">
        <Icon name="theme" />
      </button>
      <button className="quiet" onClick={() => storeKey()} aria-label="Sign out" title="Sign out">
        <Icon name="leave" />
      </button>
    </div>
  );
}

export function Frame() {
  const [{ workspace, role }, { path, params }, moment] = [useSession(), useAddress(), useMoment()];
  const connected = useLive();
  const sections = SECTIONS.filter(({ link }) => link && may(role, link.permission));
  const [, name = '', id = params.id] = path.split('/');
  const current = name === '' ? sections[0] : SECTIONS.find((section) => section.name === name);
  const { Index, Detail } = current ?? {};

  const main = useRef<HTMLElement>(null);
  const page = `${name}/${id}`;
  const first = useRef(page);
  useEffect(() => {
    if (first.current === page) return;
    first.current = '';
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [page]);

  return (
    <div className="frame">
      <button className="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <aside className="sidebar" aria-label="Workspace">
        <Link to="/" className="brand">
          <img src={logo} alt="" width={28} height={28} />
          <span className="grow">
            <strong>Readback</strong>
            <span className="clip muted small">{workspace}</span>
          </span>
        </Link>
        <nav aria-label="Sections">
          {sections.map((one) => (
            <Link key={one.name} to={`/${one.name}`} aria-current={one === current ? 'page' : undefined}>
              <Icon name={one.link!.icon} />
              {one.link!.title}
            </Link>
          ))}
        </nav>
        <Account />
      </aside>
      <div className="stage">
        <header className={isPresent(moment) ? 'topbar' : 'topbar past'}>
          <PastBanner connected={connected} />
          <AsOfControl />
        </header>
        <main ref={main} tabIndex={-1}>
          <Boundary key={page}>
            <Suspense fallback={<Loading />}>
              {id && Detail ? <Detail id={id} /> : Index ? <Index /> : <Heading title="There is no such page" />}
            </Suspense>
          </Boundary>
        </main>
      </div>
      <RawDrawer />
    </div>
  );
}
