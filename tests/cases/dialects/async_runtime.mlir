func.func @no_drops_yet() {
  %t = async.runtime.create : !async.token
  async.runtime.set_available %t : !async.token
  async.runtime.await %t : !async.token
  return
}

func.func @paid_for() {
  %t = async.runtime.create : !async.token
  async.runtime.add_ref %t {count = 2 : i64} : !async.token
  async.runtime.set_error %t : !async.token
  async.runtime.drop_ref %t {count = 2 : i64} : !async.token
  async.runtime.await %t : !async.token
  async.runtime.drop_ref %t {count = 1 : i64} : !async.token
  %failed = async.runtime.is_error %t : !async.token  // expect: use-after-free
  return
}

func.func @a_group_starts_at_one(%n: index) {
  %g = async.runtime.create_group %n : !async.group
  async.runtime.drop_ref %g {count = 1 : i64} : !async.group
  async.runtime.drop_ref %g {count = 1 : i64} : !async.group  // expect: double-free
  return
}

func.func @balanced_in_a_loop(%one: index, %n: index) {
  %t = async.runtime.create : !async.token
  async.runtime.set_available %t : !async.token
  scf.for %i = %one to %n step %one {
    async.runtime.add_ref %t {count = 1 : i64} : !async.token
    async.runtime.await %t : !async.token
    async.runtime.drop_ref %t {count = 1 : i64} : !async.token
  }
  async.runtime.drop_ref %t {count = 1 : i64} : !async.token
  return
}

func.func @dropped_on_each_trip(%one: index, %n: index) {
  %t = async.runtime.create : !async.token
  async.runtime.set_available %t : !async.token
  scf.for %i = %one to %n step %one {
    async.runtime.drop_ref %t {count = 1 : i64} : !async.token  // expect: double-free
  }
  return
}
