#region measures
metrics:
  - id: checkout-conversion
    description: Sessions that ended in an order.
    source: shop
    unit: percent
    rows: select * from sessions where ingested_at <= :cutoff
    time: started_at
    numerator: count(*) filter (where converted)
    denominator: count(*)
  - id: order-value
    source: shop
    unit: USD
    rows: select * from orders where ingested_at <= :cutoff
    time: placed_at
    value: avg(total)
  - id: page-load
    source: shop
    unit: ms
    rows: select * from sessions where ingested_at <= :cutoff
    time: started_at
    value: avg(page_load_ms)

segments:
  - { id: device, by: device }
  - { id: region, by: region }

templates:
  - id: conversion-change
    description: Checkout conversion against the same time of day in the week before.
    metric: checkout-conversion
    baseline: { every: 1d, periods: 7 }
    segments: [device, region]
    counterchecks:
      - { metric: order-value, materiality_threshold_pct: 2 }
      - { metric: page-load, materiality_threshold_pct: 5 }
    watermarks:
      query: select region as name, max(sent_at) as watermark from heartbeats where ingested_at <= :cutoff group by region
      expect: [eu-west, us-east, us-west]
      max_lag: 30s
    drilldown:
      query: |
        select id, region, device, page_load_ms from sessions
        where not converted and device = 'mobile'
          and started_at >= :window_start and started_at < :window_end and ingested_at <= :cutoff
        order by started_at desc
      limit: 3
#endregion

#region gate
controls:
  - id: conversion-fell
    description: Conversion fell by a tenth or more, on complete data, and slow pages do not explain it.
    citation:
      packet:
        template: conversion-change
        assert:
          - packet.observation.change.relative_pct <= -10
          - '!packet.known_gaps.exists(gap, gap.affects_window)'
          - '!packet.calculation.approximate'
          - packet.coverage.population >= 100000
          - packet.counterchecks.exists(check, check.metric == 'page-load' && check.result == 'within_baseline')
#endregion
