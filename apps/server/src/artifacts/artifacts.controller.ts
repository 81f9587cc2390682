import { Controller } from '@nestjs/common';
import { artifactRoutes, ReadbackError } from '@readback/contracts';
import { pipeline } from 'node:stream/promises';
import { Places } from '../http/places';
import { type Call, Called, Route } from '../http/route';
import { takeOver } from '../http/take-over';
import { logFailure } from '../telemetry/log';
import { Moments } from '../moments/moments';
import { Artifacts } from './artifacts';
import { downloadHeaders } from './download';
import { bodyOf, checkHeaders, mediaTypeOf } from './upload';

type Routes = typeof artifactRoutes;

@Controller()
export class ArtifactsController {
  private readonly uploads = new Places('uploads', { all: 256, workspace: 64 });

  constructor(
    private readonly artifacts: Artifacts,
    private readonly moments: Moments,
  ) {}

  @Route(artifactRoutes.put)
  put(@Called() { caller, query, request: { headers, raw } }: Call<Routes['put']>) {
    checkHeaders(headers);
    return this.uploads.hold(caller.workspace, () =>
      this.artifacts.put(caller, { ...query, media_type: mediaTypeOf(headers) }, bodyOf(raw)),
    );
  }

  @Route(artifactRoutes.list)
  async list(@Called() { caller, query }: Call<Routes['list']>) {
    return this.artifacts.list(caller, await this.moments.of(caller.workspace, query), query);
  }

  @Route(artifactRoutes.get)
  async get(@Called() { caller, params, query, request, reply }: Call<Routes['get']>) {
    const upload = await this.artifacts.get(caller, await this.moments.of(caller.workspace, query), params.sha256);
    const body = request.method === 'HEAD' ? [] : await this.artifacts.read(caller.workspace, upload);
    // A failure from here on cuts the connection short of the announced length.
    await pipeline(body, takeOver(reply, downloadHeaders(upload.event))).catch((error: unknown) => {
      if (error instanceof ReadbackError) logFailure('a download was cut off', error);
    });
  }
}
