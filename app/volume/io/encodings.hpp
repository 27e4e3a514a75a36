// Turns samples that are written as text into bytes.
#pragma once

#include "volume/io/bytes.hpp"
#include "volume/io/stored_type.hpp"

namespace inkvis::io {

/// Numbers between white space, as little-endian values of `type`. One that does not fit the type is an error.
BytesPointer from_numbers(BytesPointer text, Stored type);

/// Numbers from 0 to 1, as the nearest bytes from 0 to 255.
BytesPointer from_fractions(BytesPointer text);

/// Two hexadecimal digits a byte, with any white space.
BytesPointer from_hex(BytesPointer text);

/// Base64 with any white space, and with padding anywhere, as when separately encoded runs are joined.
/// Ends at the first other character.
BytesPointer from_base64(BytesPointer text);

}  // namespace inkvis::io
