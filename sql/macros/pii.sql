-- The text with e-mail addresses, user handles, IP addresses and keys replaced by PI:EMAIL and so on.
create macro redact_pii(text) as coalesce((find_pii(text, 'roots')).text, text);

-- Null if a URL, a title or the like holds an e-mail address, or anything in the list `found` by find_pii.
create macro unless_personal(value, found) as
if(
    regexp_matches(lower(value), '[^/\s](@|%40)[^/\s]+(\.|%2e)')
    or list_bool_or(
        list_transform(found, lambda one: contains(lower(coalesce(try(url_decode(value)), value)),
            lower(ltrim(one, '@'))))
    ),
    null,
    value
);
