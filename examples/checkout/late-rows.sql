-- The last 90 s from eu-west reach the warehouse.
insert into sessions
select id, started_at, ingested_at, region, device, page_load_ms, converted
from sent_sessions, incident where region = 'eu-west' and ingested_at > window_end;

insert into orders select sent_orders.* from sent_orders, incident where ingested_at > window_end;

insert into heartbeats select sent_heartbeats.* from sent_heartbeats, incident where ingested_at > window_end;
