# The configuration that the manual shows. A test starts a server with it.

#region capabilities
sources:
  shop: { url: '${SHOP_READONLY_URL}' }
capabilities:
  card_status:
    method: api
    url: '${BANK_URL}/cards/{entity}'
    probe: card_1
    headers: { authorization: 'Bearer ${BANK_TOKEN}' }
  order_row: { method: sql, source: shop, query: 'select status, total from orders where id = $1' }
  core_feed: { method: event, publisher: core-banking }
  gateway: { method: tool_result, accepted_by: risk-team }
#endregion

#region providers
providers:
  mailer:
    scheme: standard-webhooks
    secret: '${MAILER_SECRET}'
    provider_id: body.data.email_id
    ok: "body.type == 'email.delivered'"
    failed: "body.type == 'email.bounced'"
  stripe:
    scheme: stripe
    secret: '${STRIPE_SECRET}'
    provider_id: body.data.object.id
    ok: "body.type.startsWith('refund.') && body.data.object.status == 'succeeded'"
    failed: "body.type == 'refund.failed'"
  github:
    scheme: github
    secret: '${GITHUB_SECRET}'
    provider_id: body.deployment.id
    ok: "body.deployment_status.state == 'success'"
    failed: "body.deployment_status.state in ['failure', 'error']"
#endregion

#region alerts
alerts:
  - { url: '${HOOK_URL}', secret: '${HOOK_SECRET}', status: [contradicted] }
#endregion
