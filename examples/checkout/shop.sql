-- A shop with 80 sessions a second, in the same half hour of eight days. On the last day a pricing fault shows mobile
-- visitors prices 20% too high, and the pipeline from eu-west runs 90 s behind. The same rows come out of every run.

create table incident as
select ending - interval '30 minutes' as window_start, ending as window_end
from date_bin('30 minutes', now() - interval '2 minutes', '2000-01-01Z') ending;

-- What the regions send. `ingested_at` is when it reaches the warehouse.
create view pipelines as
select day, region, first_slot, last_slot, window_start - day * interval '24 hours' as opening,
  case when day = 0 and region = 'eu-west' then interval '90 seconds' else interval '0' end as delay
from incident, generate_series(0, 7) day,
  (values ('eu-west', 0, 17), ('us-east', 18, 49), ('us-west', 50, 79)) regions (region, first_slot, last_slot);

-- The fraction of a multiple of an irrational number is spread evenly, so it stands in for a random draw.
create function draw(n integer, step float8) returns float8 language sql immutable return n * step - floor(n * step);

create view sent_sessions as
select id, started_at, started_at + delay as ingested_at, region, device,
  (600 + 900 * draw(id, 0.4142135624))::integer as page_load_ms,
  draw(id, 0.6180339887) < case when mispriced then 0.02295 when device = 'mobile' then 0.0385 else 0.0475 end as converted
from pipelines, generate_series(0, 1799) second, generate_series(first_slot, last_slot) slot,
  lateral (select (7 - day) * 144000 + second * 80 + slot as id) numbered,
  lateral (select opening + (second + (slot + 0.5::float8) / 80) * interval '1 second' as started_at) timed,
  lateral (select case when (second + slot) % 5 < 3 then 'mobile' else 'desktop' end as device) held,
  lateral (select day = 0 and device = 'mobile' as mispriced) priced;

create view sent_heartbeats as
select region, sent_at, sent_at + delay as ingested_at
from pipelines, generate_series(opening, opening + interval '30 minutes' + interval '90 seconds' - delay, '1 second') sent_at
where day = 0;

-- The warehouse, as it stands at the end of the half hour.
create table sessions as
select id, started_at, ingested_at, region, device, page_load_ms, converted
from sent_sessions, incident where ingested_at <= window_end;

create view sent_orders as
select id as session_id, started_at as placed_at, ingested_at, region, device,
  round(((40 + 60 * draw(id, 0.7320508076))
    * case when device = 'mobile' and started_at >= window_start then 1.2 else 1 end)::numeric, 2) as total
from sessions, incident where converted;

create table orders as select * from sent_orders;

create table heartbeats as select sent_heartbeats.* from sent_heartbeats, incident where ingested_at <= window_end;

create index on sessions (started_at);
create index on orders (placed_at);
analyze sessions, orders, heartbeats;
