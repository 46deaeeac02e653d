-- Keys under which documents count as the same.

-- Lower-case letters, marks and digits, with one space between words. Null if there are none.
create macro normalised_text(text) as
nullif(trim(regexp_replace(lower(nfc_normalize(text)), '[^\pL\pM\pN]+', ' ', 'g')), '');

-- Without white space, as ROOTS compares source files.
create macro without_spaces(text) as
regexp_replace(replace(text, ' ', ''), '[\s\v\pZ]+', '', 'g');  -- `replace` is far quicker for each match

-- Without white space and ASCII punctuation, as ROOTS compares its catalogue's documents. Null if that is all.
create macro without_spaces_and_punctuation(text) as
nullif(regexp_replace(replace(text, ' ', ''), '[\s\v\pZ[:punct:]]+', '', 'g'), '');

-- A URL's query parameters that have a value, sorted.
create macro url_parameters(url) as
list_sort(regexp_extract_all(regexp_extract(url, '^[^?#]*\?([^#]*)', 1), '[^&=]+(=[^&]+|&|$)'));

-- Host, port and path of a parsed URL, without `www.`, an `amp` segment at the end, or a last slash.
create macro url_stem(parts) as
regexp_replace(parts.host, '^www\.', '') || ':' || parts.port || regexp_replace(parts.path, '(/amp)?/?$', '');

-- A fragment that names a page of its own, as `#!/one` and `#/one` do, without a last slash. Otherwise empty.
create macro url_route(url) as regexp_extract(url, '^[^#]*(#[!/].*[^/])/*$', 1);

-- The same for a page under any scheme, anchor, order of parameters or campaign. Null if it is no URL.
create macro normalised_url(url) as
url_stem(parse_url(url)) || '?' || array_to_string(
    list_filter(
        list_transform(url_parameters(url), lambda one: rtrim(one, '&')),
        lambda one: not regexp_matches(one, '^(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|(?i:(php|j)sess(ion)?id))\b')
    ),
    '&'
) || url_route(url);

-- How often FineWeb-2 repeats a document whose cluster of duplicates had this size.
create macro rehydration_weight(cluster_size) as
case
    when cluster_size >= 1000 then 1
    when cluster_size >= 100 then 8
    when cluster_size >= 5 then 5
    when cluster_size >= 3 then 3
    else cluster_size::integer
end;

-- In a shard model, narrows a corpus table that is ordered by doc_id to about the shard's own rows.
create macro may_be_in_shard(id) as
id between coalesce(getvariable('first_doc_id'), 0) and coalesce(getvariable('last_doc_id'), 9223372036854775807);
