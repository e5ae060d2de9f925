"""The cache in Redis or Valkey, for replicas."""

import time
from collections.abc import Callable
from typing import Any

from redis import RedisError

from ..errors import StoreError
from ..runtime.redis import RedisConnection
from .base import Entry

# One hash for each field of the entries, and a sorted set of their last uses.
_KEYS = [f"web-fetch-mcp:cache:{name}" for name in ("values", "stamps", "urls", "uses", "total")]
_COMMON = """
local values, stamps, urls, uses, total = unpack(KEYS)
local function use(key)
    local now = redis.call('TIME')
    redis.call('ZADD', uses, now[1] .. string.format('%06d', now[2]), key)
end
local function remove(key)
    redis.call('DECRBY', total, redis.call('HSTRLEN', values, key))
    for _, hash in ipairs({values, stamps, urls}) do redis.call('HDEL', hash, key) end
    redis.call('ZREM', uses, key)
end
"""
_STAMP = """
local stamp = redis.call('HGET', stamps, ARGV[1])
if stamp then use(ARGV[1]) end
return stamp
"""
_DELETE = "remove(ARGV[1]) return 1"
_PUT = """
local key, value, limit = ARGV[1], ARGV[2], tonumber(ARGV[5])
remove(key)
while tonumber(redis.call('GET', total)) + #value > limit do
    local oldest = redis.call('ZRANGE', uses, 0, 0)[1]
    if not oldest then
        redis.call('DEL', unpack(KEYS))  -- Redis evicted one of our keys, so the others are out of step
        break
    end
    remove(oldest)
end
redis.call('HSET', values, key, value)
redis.call('HSET', stamps, key, ARGV[3])
redis.call('HSET', urls, key, ARGV[4])
redis.call('INCRBY', total, #value)
use(key)
return 1
"""


class RedisCache:
    is_shared = True

    def __init__(self, connection: RedisConnection, max_bytes: int) -> None:
        self._connection = connection
        self._max_bytes = max_bytes
        self._trusted_since = 0.0  # an older entry may be one that a lost write should have replaced
        self._scripts = {
            script: connection.client.register_script(_COMMON + script) for script in (_STAMP, _DELETE, _PUT)
        }

    async def stamp(self, key: str) -> float | None:
        stamp = await self._run(_STAMP, key)
        return float(stamp) if stamp and float(stamp) > self._trusted_since else None

    async def value(self, key: str) -> bytes | None:
        value = await self._connection.attempt(lambda: self._connection.client.hget(_KEYS[0], key))
        return value if isinstance(value, bytes) else None

    async def put(self, key: str, entry: Entry) -> None:
        if len(value := entry.value()) > self._max_bytes:
            await self.delete(key)
        else:
            await self._write(_PUT, key, value, repr(entry.stamp), " ".join(entry.urls), self._max_bytes)

    async def delete(self, key: str) -> None:
        await self._write(_DELETE, key)

    async def erase(self, is_forgotten: Callable[[str], bool]) -> int:
        erased = 0
        try:
            async for key, urls in self._connection.client.hscan_iter(_KEYS[2]):
                if any(map(is_forgotten, urls.decode().split(" "))):
                    await self._scripts[_DELETE](_KEYS, [key])
                    erased += 1
        except (RedisError, OSError):
            raise StoreError(
                "The cache in Redis could not be erased.", "Check CACHE_REDIS_URL, and try again."
            ) from None
        return erased

    async def close(self) -> None:
        pass  # the connection is not ours to close

    async def _write(self, script: str, *arguments: str | bytes | int) -> None:
        if not await self._run(script, *arguments):
            self._trusted_since = time.time()

    async def _run(self, script: str, *arguments: str | bytes | int) -> Any:
        return await self._connection.attempt(lambda: self._scripts[script](_KEYS, arguments))
