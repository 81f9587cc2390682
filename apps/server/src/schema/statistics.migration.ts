import { migration } from './migration';

/**
 * Statistics lag: they take a workspace or view that is new to have one row, so any index that starts with it looks
 * as good as the right one. Without them, the planner picks the index that matches the most.
 */
export const noTenantStatistics = migration(
  'NoTenantStatistics1798761609000',
  `do $$
   declare
     tenant record;
   begin
     for tenant in
       select table_name, column_name from information_schema.columns
       where table_schema = current_schema() and column_name in ('ws', 'view', 'workspace')
         and table_name in (select tablename from pg_tables where schemaname = current_schema() and tableowner = current_user)
     loop
       execute format('alter table %I alter %I set statistics 0', tenant.table_name, tenant.column_name);
     end loop;
   end $$`,
);
