/**
 * What an exploration may call: functions of PostgreSQL's own that compute on their arguments and do nothing else.
 * Those that make a large value from a small one (repeat, lpad, format) are left out.
 */
export const ALLOWED_FUNCTIONS: ReadonlySet<string> = new Set(
  `count sum avg min max every bool_and bool_or array_agg string_agg json_agg jsonb_agg json_object_agg jsonb_object_agg
  stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp regr_slope regr_intercept regr_r2
  percentile_cont percentile_disc mode any_value
  row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
  abs ceil ceiling floor round trunc sign mod div power sqrt exp ln log log10 width_bucket num_nulls num_nonnulls
  lower upper initcap length char_length octet_length substring substr left right btrim ltrim rtrim position strpos
  starts_with split_part replace concat concat_ws reverse md5 like_escape similar_to_escape
  regexp_match regexp_like regexp_replace regexp_count regexp_substr to_char to_number
  now date date_trunc date_bin date_part extract age timezone overlaps isfinite to_date to_timestamp
  make_date make_time make_timestamp make_timestamptz make_interval
  unnest generate_series cardinality array_length array_position array_to_string string_to_array
  to_json to_jsonb json_build_object jsonb_build_object json_build_array jsonb_build_array json_typeof jsonb_typeof
  json_array_length jsonb_array_length json_array_elements jsonb_array_elements json_array_elements_text
  jsonb_array_elements_text json_each jsonb_each json_each_text jsonb_each_text json_object_keys jsonb_object_keys
  json_extract_path jsonb_extract_path json_extract_path_text jsonb_extract_path_text`.split(/\s+/),
);
