import { config } from 'zod';

// Zod tries `new Function` when a schema is made, which the content security policy refuses and reports.
config({ jitless: true });
