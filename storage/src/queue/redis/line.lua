-- One stream and its bookkeeping, changed atomically.
-- A tenant has at most WINDOW unread entries in the stream; its other tasks wait beside it, and one moves in each
-- time that one is read. That is how tenants are served in rotation.
local stream, states, unread, waiting = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local WINDOW, MOST_WAITING = 4, 10000

local function add(task, tenant)
  redis.call('HINCRBY', unread, tenant, 1)
  redis.call('XADD', stream, '*', 'task', task)
end

local function push(task, tenant)
  if tonumber(redis.call('HGET', unread, tenant) or 0) < WINDOW then
    add(task, tenant)
  elseif redis.call('ZCOUNT', waiting, tenant, tenant) < MOST_WAITING then
    -- Members with one score are in the order of their text.
    redis.call('ZADD', waiting, tenant, string.format('%016d', redis.call('HINCRBY', unread, 'serial', 1)) .. task)
  else
    return -- It stays in the database, where a sweep finds it.
  end
  redis.call('HSET', states, task, 'waiting')
end

local function offer()
  if redis.call('XLEN', stream) == 0 then
    redis.call('DEL', states, unread, waiting) -- Whatever is in them has lost its stream.
  end
  for at = 2, #ARGV, 2 do
    local state = redis.call('HGET', states, ARGV[at])
    if not state then
      push(ARGV[at], ARGV[at + 1])
    elseif state == 'running' then
      redis.call('HSET', states, ARGV[at], 'again')
    end
  end
end

local function start(task, tenant)
  if redis.call('HGET', states, task) ~= 'waiting' then return end
  redis.call('HSET', states, task, 'running')
  redis.call('HINCRBY', unread, tenant, -1)
  local next = redis.call('ZRANGEBYSCORE', waiting, tenant, tenant, 'LIMIT', 0, 1)[1]
  if next then
    redis.call('ZREM', waiting, next)
    add(string.sub(next, 17), tenant)
  end
end

local function finish(task, tenant, id)
  if redis.call('XDEL', stream, id) == 0 then return end -- Whoever reclaimed it has finished it.
  redis.call('XACK', stream, 'workers', id)
  local was_started = redis.call('HGET', states, task) ~= 'waiting'
  start(task, tenant)
  local again = not was_started or redis.call('HGET', states, task) == 'again'
  redis.call('HDEL', states, task)
  if again then push(task, tenant) end
end

local steps = { offer = offer, start = start, finish = finish }
steps[ARGV[1]](ARGV[2], ARGV[3], ARGV[4])
