function work(n)
  local numbers, items, total = {}, {}, 0
  for i = 0, n - 1 do
    local weight = i * 7919 % 1000003
    numbers[i + 1] = weight
    items[i + 1] = { weight = weight, id = i }
  end
  table.sort(numbers)
  table.sort(items, function(a, b) return a.weight < b.weight end)
  for i = 1, n do total = total + (i - 1) % 7 * (numbers[i] + items[i].id) end
  return total
end
