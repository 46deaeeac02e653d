-- The text with e-mail addresses, user handles, IP addresses and keys replaced by PI:EMAIL and so on.
create macro redact_pii(text) as coalesce((find_pii(text, 'roots')).text, text);

-- Only its letters and digits, in lower case, after undoing percent-encoding twice.
create macro bare_spelling(value) as
regexp_replace(lower(coalesce(try(url_decode(url_decode(value))), try(url_decode(value)), value)), '[^\pL\pN]+', '',
    'g');

-- Null if a URL, a title or the like holds an e-mail address, or however it is spelt, anything `found` by find_pii.
create macro unless_personal(value, found) as
if(
    regexp_matches(lower(value), '[^/\s](@|%(25)*40)[^/\s]+(\.|%(25)*2e)')
    or list_bool_or(list_transform(found, lambda one: contains(bare_spelling(value), bare_spelling(one)))),
    null,
    value
);
