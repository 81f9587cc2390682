import './no-eval';
import './styles/tokens.css';
import './styles/elements.css';
import './styles/shell.css';
import './styles/parts.css';
import './styles/marks.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app';
import { watchAddressForKey } from './shell/stored-key';
import { applyTheme } from './shell/theme';

watchAddressForKey();
applyTheme();
createRoot(document.getElementById('root')!).render(<App />);
