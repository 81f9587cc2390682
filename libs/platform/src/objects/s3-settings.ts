import { ReadbackError } from '@readback/contracts';

export interface S3Settings {
  bucket: string;
  endpoint?: string;
  region?: string;
  /** Without them the SDK looks in its usual places: profiles, web identity, the container's or the machine's role. */
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  /** Object Lock for every object written. */
  retention?: { days: number; mode: 'GOVERNANCE' | 'COMPLIANCE' };
}

/** The longest retention that S3 takes. */
const MAX_RETENTION_DAYS = 36_500;

function refuse(message: string): never {
  throw new ReadbackError('invalid_request', message);
}

function retentionOf({ S3_OBJECT_LOCK_DAYS: text, S3_OBJECT_LOCK_MODE: spelled }: NodeJS.ProcessEnv) {
  if (!text) return spelled ? refuse('S3_OBJECT_LOCK_MODE needs S3_OBJECT_LOCK_DAYS.') : undefined;
  const days = Number(text);
  if (!Number.isInteger(days) || days < 1 || days > MAX_RETENTION_DAYS) {
    refuse(`S3_OBJECT_LOCK_DAYS must be a whole number from 1 to ${MAX_RETENTION_DAYS}.`);
  }
  const mode = spelled?.toUpperCase() || 'GOVERNANCE';
  if (mode !== 'GOVERNANCE' && mode !== 'COMPLIANCE') refuse('S3_OBJECT_LOCK_MODE must be governance or compliance.');
  return { days, mode } as const;
}

/** None without S3_BUCKET. An empty variable counts as unset. */
export function s3SettingsOf(env: NodeJS.ProcessEnv): S3Settings | undefined {
  const { S3_BUCKET: bucket, AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  const endpoint = env.S3_ENDPOINT || undefined;
  const retention = retentionOf(env);
  if (!bucket) return endpoint || retention ? refuse('S3_ENDPOINT and S3_OBJECT_LOCK_DAYS need S3_BUCKET.') : undefined;
  if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint))) {
    refuse('S3_ENDPOINT must be a URL that starts with http:// or https://.');
  }
  const sessionToken = env.AWS_SESSION_TOKEN || undefined;
  return {
    bucket,
    endpoint,
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (endpoint && 'us-east-1'),
    credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
    retention,
  };
}
