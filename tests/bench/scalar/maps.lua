function work(n)
  local words, counts, seen, total = {}, {}, {}, 0
  for i = 0, 999 do words[i + 1] = "word" .. i end
  for i = 0, n - 1 do
    local word = words[i * 31 % 1000 + 1]
    counts[word] = (counts[word] or 0) + i
    seen[100000000 + i * 7919] = i
  end
  for i = 0, n - 1 do
    local key = 100000000 + i * 2 * 7919
    local value = seen[key]
    if value then
      total = total + value
      seen[key] = nil
    end
  end
  for word, count in pairs(counts) do total = total + #word * count end
  return total
end
